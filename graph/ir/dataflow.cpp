#include "ir/dataflow.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "ir/access.hpp"
#include "ir/fail.hpp"

namespace pinion::ir {
namespace {

std::vector<NodeId> sorted_once(std::vector<NodeId> ids) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

}  // namespace

FieldType Node::field_type() const {
  if (view == View::Color) return {type.grid, type.tensor, Element::Color};
  if (view == View::Plain) return type;
  return {type.grid, std::vector(type.tensor.begin(), type.tensor.end() - 1),
          type.element == Element::Float32 ? Element::Complex64 : Element::Complex128};
}

std::vector<NodeId> Node::inputs() const {
  if (call) return sorted_once(call->operands);
  std::vector<NodeId> sources;
  for (const Instruction& instruction : body.code) {
    if (instruction.op == Op::Load) sources.push_back(static_cast<NodeId>(instruction.data[0]));
  }
  return sorted_once(std::move(sources));
}

NodeId Dataflow::add(Node node) {
  nodes.push_back(std::move(node));
  return size() - 1;
}

NodeId Dataflow::readable(const std::string& name) const {
  if (const auto found = named.find(name); found != named.end()) return found->second;
  constexpr std::size_t most_listed = 30;
  std::vector<std::string> names;
  for (const auto& entry : named) {
    names.push_back(names.size() < most_listed ? "'" + entry.first + "'" : "...");
    if (names.size() > most_listed) break;
  }
  fail("no state, parameter or probe is named '{}'; the graph has {}", name,
       names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")));
}

bool Dataflow::is_own_name(const std::string& name) const {
  const Node& node = nodes[readable(name)];
  return node.is_source() && node.kind != Kind::Constant && node.name == name;
}

NodeId Dataflow::writable(const std::string& name) const {
  if (const auto port = std::ranges::find(ports, name, &Port::name); port != ports.end())
    fail("expected a state or parameter, got {}", describe(*port));
  if (!is_own_name(name) || nodes[readable(name)].kind > Kind::Parameter)
    fail("'{}' is a probe, which is computed when read; expected a state or parameter", name);
  return readable(name);
}

Array Dataflow::fitted(NodeId id, const Array& value, const std::string& what) const {
  return view(ir::fitted(nodes[id].field_type(), value, what), nodes[id].type);
}

std::vector<NodeId> Dataflow::changing_states() const {
  std::vector<NodeId> states;
  for (NodeId id = 0; id < size(); ++id) {
    if (is_changing_state(id)) states.push_back(id);
  }
  return states;
}

std::vector<NodeId> Dataflow::reachable_from_host() const {
  std::vector<NodeId> ids = changing_states();
  for (const auto& [name, id] : named) ids.push_back(id);
  for (const Port& port : ports) ids.insert(ids.end(), port.operands.begin(), port.operands.end());
  return sorted_once(std::move(ids));
}

Expression with_loads(const Node& node, const NodeLoader& loader) {
  const Shape extents = node.extents();
  Builder builder(extents);
  return builder.finish(builder.splice(
      node.body, builder.axes(0, extents.rank()),
      [&](NodeId source, Scalar type, const Values& at) { return loader(builder, source, type, at); }));
}

void replace_inputs(Node& node, const std::function<NodeId(NodeId)>& replacement) {
  if (node.call) std::ranges::transform(node.call->operands, node.call->operands.begin(), replacement);
  node.body = with_loads(node, [&](Builder& builder, NodeId source, Scalar type, const Values& at) {
    return builder.load(replacement(source), type, at);
  });
}

Array uniform_array(const FieldType& type, double number) {
  const Array one = Array({}, std::vector{number}).as(type.element);
  return Array::filled_by(type, [&](std::span<std::byte> bytes) {
    std::ranges::copy(one.bytes(), bytes.begin());
    for (std::size_t done = one.bytes().size(); done < bytes.size(); done *= 2)
      std::ranges::copy(bytes.first(std::min(done, bytes.size() - done)), bytes.subspan(done).begin());
  });
}

Array view(const Array& array, FieldType type) { return Access::view(array, std::move(type)); }

Array make_array(const FieldType& type, const std::function<void(std::span<std::byte>)>& fill) {
  return view(Array::filled_by({{type.count()}, {}, type.element}, fill), type);
}

Array fitted(const FieldType& type, const Array& value, const std::string& what) {
  if (value.type().axes() != type.axes() || !has_same_bytes(value.element(), type.element))
    fail<TypeError>("{}: expected {}, got {}", what, to_string(type), to_string(value.type()));
  return view(value, type);
}

void check_step_count(std::int64_t count) {
  if (count < 0) fail("step: expected a count of 0 or more, got {}", count);
}

std::string describe(const Node& node) {
  if (node.is_source() && node.kind != Kind::Constant) return "'" + node.name + "'";
  return fmt::format("{}{} ({}:{})", node.scope, node.name, node.file.substr(node.file.find_last_of('/') + 1),
                     node.line);
}

std::string describe(const Port& port) {
  constexpr std::array kinds = {"sensor", "actuator", "host operator"};
  return fmt::format("the {} '{}'", kinds.at(static_cast<std::size_t>(port.kind)), port.name);
}

}  // namespace pinion::ir
