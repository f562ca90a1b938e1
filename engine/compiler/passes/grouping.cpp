#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "dependencies.hpp"
#include "passes/partition.hpp"
#include "passes/passes.hpp"
#include "passes/tree_levels.hpp"

namespace pinion::compiler {
namespace {

using plan::Place;

struct Result {
  NodeId node;
  Place place;
};

class SectionBuilder {
 public:
  SectionBuilder(Compilation& compilation, bool fuse)
      : compilation_(compilation), graph_(compilation.graph), dependencies_(graph_), fuse_(fuse) {}

  void run() {
    for (const auto& [original, id] : compilation_.outputs) {
      if (compilation_.is_source(id)) compilation_.home(id);
    }
    plan::Plan& plan = compilation_.plan;
    const std::vector<Result> step = step_results();
    plan.sections[plan::Initialise] = section(initial_results(), false);
    std::vector<Result> hoisted;
    for (const NodeId id : compilation_.hoisted) hoisted.push_back({id, compilation_.home(id)});
    plan.sections[plan::Prepare] = section(hoisted, false);
    std::vector<Result> carried;
    for (const NodeId id : compilation_.carried)
      carried.push_back({graph_[id].initial, compilation_.home(id)});
    plan.sections[plan::Carry] = section(carried, true);
    plan.sections[plan::Step] = section(step, true);
    for (const auto& [original, id] : compilation_.outputs) plan.fields[original] = readable(id);
    for (const auto& [name, id] : graph_.named)
      plan.fields[id].purpose = fmt::format("On reading '{}'", name);
    for (const ir::Port& port : graph_.ports) {
      for (const NodeId id : port.kind == ir::PortKind::Actuator ? std::vector{port.node} : port.operands)
        plan.fields[id].purpose = "For " + ir::describe(port);
    }
  }

 private:
  Place temporary_for(NodeId id) { return compilation_.temporary(kernels::register_for(graph_[id])); }

  std::vector<Result> initial_results() {
    std::vector<Result> results;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].kind != ir::Kind::State || compilation_.carried.contains(id)) continue;
      const NodeId initial = graph_[id].initial;
      if (graph_[initial].kind == ir::Kind::Constant) {
        compilation_.plan.initial_uploads.push_back({initial, compilation_.home(id)});
      } else {
        results.push_back({initial, compilation_.home(id)});
      }
    }
    return results;
  }

  /// Each state's next value, unless it can take another's buffer; and any dead code that is left.
  std::vector<Result> step_results() {
    std::vector<Result> results;
    std::set<NodeId> givers;
    for (const NodeId state : graph_.changing_states()) {
      const NodeId next = graph_[state].next.value();
      if (fuse_ && graph_.is_changing_state(next) &&
          kernels::register_for(graph_[next]) == kernels::register_for(graph_[state]) &&
          givers.insert(next).second) {
        compilation_.plan.handovers.push_back({compilation_.home(next), compilation_.home(state)});
      } else {
        results.push_back({next, compilation_.home(state).spare()});
      }
    }
    std::set<NodeId> used;
    for (const auto& [original, id] : compilation_.outputs) used.insert(id);
    for (const ir::Node& node : graph_.nodes) {
      if (node.kind == ir::Kind::State) used.insert({node.initial, node.next.value_or(node.initial)});
    }
    const auto is_live = [&](NodeId id) { return compilation_.live[id]; };
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!is_live(id) || compilation_.is_source(id) || used.contains(id)) continue;
      if (std::ranges::none_of(dependencies_.consumers(id), is_live))
        results.push_back({id, temporary_for(id)});
    }
    return results;
  }

  plan::Readable readable(NodeId id) {
    if (compilation_.is_resident(id)) return {compilation_.home(id), std::nullopt};
    const Place place = temporary_for(id);
    std::vector<plan::Section>& sections = compilation_.plan.sections;
    sections.push_back(section({{id, place}}, true));
    return {place, sections.size() - 1};
  }

  NodeId add_copy(NodeId source) {
    ir::Node copy{.type = graph_[source].type,
                  .name = "copy",
                  .file = graph_[source].file,
                  .line = graph_[source].line};
    ir::Builder builder(copy.extents());
    copy.body = builder.finish(
        {builder.load(source, ir::scalar_of(copy.type.element), builder.axes(0, copy.extents().rank()))});
    return compilation_.append(std::move(copy));
  }

  plan::Section section(const std::vector<Result>& results, bool uses_hoisted) {
    const auto is_leaf = [&](NodeId id) {
      return uses_hoisted ? compilation_.is_resident(id) : compilation_.is_source(id);
    };
    std::vector<NodeId> nodes(results.size());
    std::ranges::transform(results, nodes.begin(), &Result::node);
    nodes = dependencies_.needed_by(nodes, is_leaf);
    std::erase_if(nodes, is_leaf);

    std::map<NodeId, Place> places;
    std::set<NodeId> roots;
    for (auto [id, place] : results) {
      // A value that is in memory already, or is wanted in two places, gets there by a copy.
      if (is_leaf(id) || roots.contains(id)) id = nodes.emplace_back(add_copy(id));
      roots.insert(id);
      places[id] = place;
    }

    plan::Section launches;
    for (const Group& group : partition(graph_, nodes, roots, compilation_.plan.target, fuse_)) {
      if (group.call) {
        launches.push_back(call_launch(group, places, is_leaf));
        continue;
      }
      Draft draft = group_kernel(graph_, group);
      plan::Launch launch{.ends_because = group.ends_because};
      launch.computes = fmt::format("{}, from {} operator{}", list_nodes(graph_, group.stored),
                                    group.members.size(), group.members.size() == 1 ? "" : "s");
      for (const NodeId id : draft.inputs)
        launch.arguments.push_back(is_leaf(id) ? compilation_.home(id) : places.at(id));
      for (const NodeId id : draft.outputs) {
        if (!places.contains(id)) places[id] = temporary_for(id);
        launch.arguments.push_back(places.at(id));
      }
      add_launches(compilation_, launches, std::move(draft.kernel), std::move(launch));
      if (fuse_) compilation_.origins[launches.back().kernel] = {group.members, draft.inputs, draft.outputs};
    }
    return launches;
  }

  plan::Launch call_launch(const Group& group, std::map<NodeId, Place>& places,
                           const std::function<bool(NodeId)>& is_leaf) {
    const ir::Node& node = graph_[*group.call];
    constexpr std::array runners = {"VkFFT", "CLBlast", "OpenCL C of the user's"};
    plan::Launch launch{
        .computes = fmt::format("{} for {}", runners.at(static_cast<std::size_t>(node.call->routine)),
                                ir::describe(node)),
        .call = group.call};
    for (const NodeId id : node.call->operands)
      launch.arguments.push_back(is_leaf(id) ? compilation_.home(id) : places.at(id));
    if (overwrites_operand(graph_, node) && node.type.tensor.rank() > 0)
      places.try_emplace(*group.call, launch.arguments[0]);

    std::vector<std::optional<Place>> results(1 + node.call->later_results.size());
    for (const NodeId id : group.stored) {
      if (!places.contains(id)) places[id] = temporary_for(id);
      results[id == *group.call ? 0 : 1 + graph_[id].call->result] = places.at(id);
    }
    const std::vector<kernels::Register> registers = plan::call_registers(graph_, *group.call);
    for (const std::optional<Place>& place : results)
      launch.arguments.push_back(place ? *place : compilation_.temporary(registers[launch.arguments.size()]));
    return launch;
  }

  Compilation& compilation_;
  ir::Dataflow& graph_;
  Dependencies dependencies_;
  bool fuse_;
};

}  // namespace

void group(Compilation& compilation) { SectionBuilder(compilation, true).run(); }
void group_singly(Compilation& compilation) { SectionBuilder(compilation, false).run(); }

}  // namespace pinion::compiler
