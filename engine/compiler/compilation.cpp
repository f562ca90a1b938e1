#include "compilation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pinion::compiler {
namespace {

/// Keeps the items that `each_reference` visits, in their order, and renumbers the references.
template <class Item, class EachReference>
std::map<std::uint32_t, std::uint32_t> compact(std::vector<Item>& items, EachReference each_reference) {
  std::map<std::uint32_t, std::uint32_t> moved;
  each_reference([&](std::uint32_t& number) { moved[number]; });
  std::vector<Item> kept;
  for (auto& [from, to] : moved) {
    to = static_cast<std::uint32_t>(kept.size());
    kept.push_back(std::move(items[from]));
  }
  items = std::move(kept);
  each_reference([&](std::uint32_t& number) { number = moved.at(number); });
  return moved;
}

}  // namespace

std::uint32_t Draft::input_for(const ir::Dataflow& graph, NodeId node) {
  const auto number = static_cast<std::uint32_t>(std::ranges::find(inputs, node) - inputs.begin());
  if (number == inputs.size()) {
    inputs.push_back(node);
    kernel.inputs.push_back(kernels::register_for(graph[node]));
  }
  return number;
}

ir::Value Draft::load(ir::Builder& builder, const ir::Dataflow& graph, NodeId node, ir::Values indices) {
  const FieldType& type = graph[node].type;
  std::ranges::rotate(indices, indices.begin() + static_cast<std::ptrdiff_t>(type.grid.rank()));
  return builder.load(input_for(graph, node), ir::scalar_of(type.element), std::move(indices));
}

std::vector<NodeId> Compilation::rules() const {
  std::vector<NodeId> nodes = graph.changing_states();
  for (NodeId& node : nodes) node = *graph[node].next;
  return nodes;
}

std::vector<NodeId> Compilation::stepping_roots() const {
  std::vector<NodeId> roots = rules();
  for (const ir::Port& port : graph.ports) {
    roots.push_back(outputs.at(port.node));
    for (const NodeId operand : port.operands) roots.push_back(outputs.at(operand));
  }
  return roots;
}

NodeId Compilation::append(ir::Node node) {
  live.push_back(true);
  return graph.add(std::move(node));
}

plan::Place Compilation::home(NodeId id) {
  if (homes.contains(id)) return homes.at(id);
  const ir::Node& node = graph[id];
  const std::uint64_t bytes = kernels::register_for(node).bytes();
  const std::string holds = fmt::format("{}: {}", ir::describe(node), to_string(node.field_type()));
  plan::Place place = plan.add_buffer(bytes, holds);
  if (graph.is_changing_state(id)) place.twin = plan.add_buffer(bytes, holds + ", its other copy").buffer;
  if (node.data) plan.uploads.push_back({id, place});
  return homes[id] = place;
}

plan::Place Compilation::temporary(const kernels::Register& reg) {
  const plan::Place place =
      plan.add_buffer(reg.bytes(), "results between kernels: " + to_string({reg.extents, {}, reg.element}));
  temporaries.insert(place.buffer);
  return place;
}

std::uint32_t Compilation::add_kernel(kernels::Kernel kernel) {
  plan.kernels.push_back({std::move(kernel), {}, {}});
  return static_cast<std::uint32_t>(plan.kernels.size() - 1);
}

void Compilation::drop_unused() {
  compact(plan.kernels, [&](auto visit) {
    for (plan::Section& section : plan.sections) {
      for (plan::Launch& launch : section) {
        if (!launch.call) visit(launch.kernel);
      }
    }
  });
  const auto moved = compact(plan.buffers, [&](auto visit) {
    const auto visit_place = [&](plan::Place& place) {
      visit(place.buffer);
      visit(place.twin);
    };
    for (plan::Section& section : plan.sections) {
      for (plan::Launch& launch : section) std::ranges::for_each(launch.arguments, visit_place);
    }
    for (auto& [node, place] : homes) visit_place(place);
    for (auto& [node, place] : plan.uploads) visit_place(place);
    for (auto& [node, place] : plan.initial_uploads) visit_place(place);
    for (auto& [id, field] : plan.fields) visit_place(field.place);
    for (auto& [giver, taker] : plan.handovers) {
      visit_place(giver);
      visit_place(taker);
    }
  });
  for (const std::uint32_t buffer : std::exchange(temporaries, {})) {
    if (moved.contains(buffer)) temporaries.insert(moved.at(buffer));
  }
}

std::int64_t cone_cost(const ir::Node& node, const std::function<std::int64_t(NodeId)>& earlier) {
  constexpr std::int64_t most = 1'000'000;
  if (node.call) return most;
  std::int64_t cost = ir::arithmetic_cost(node.body);
  for (const ir::Instruction& instruction : node.body.code) {
    if (instruction.op == ir::Op::Load) cost += earlier(static_cast<NodeId>(instruction.data[0]));
  }
  return std::min(cost, most);
}

std::string list_nodes(const ir::Dataflow& graph, const std::vector<NodeId>& nodes) {
  constexpr std::size_t most_listed = 6;
  std::vector<std::string> names;
  for (std::size_t k = 0; k < std::min(nodes.size(), most_listed); ++k)
    names.push_back(ir::describe(graph[nodes[k]]));
  if (nodes.size() > most_listed) names.push_back(fmt::format("and {} more", nodes.size() - most_listed));
  return fmt::to_string(fmt::join(names, ", "));
}

}  // namespace pinion::compiler
