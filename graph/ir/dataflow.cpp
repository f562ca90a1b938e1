#include "ir/dataflow.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "ir/fail.hpp"

namespace pinion::ir {

std::vector<NodeId> Node::inputs() const {
  std::vector<NodeId> sources;
  for (const Instruction& instruction : body.code) {
    if (instruction.op == Op::Load) sources.push_back(static_cast<NodeId>(instruction.data[0]));
  }
  std::ranges::sort(sources);
  sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
  return sources;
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

bool Dataflow::is_writable(const std::string& name) const {
  const Node& node = nodes[readable(name)];
  return (node.kind == Kind::State || node.kind == Kind::Parameter) && node.name == name;
}

NodeId Dataflow::writable(const std::string& name) const {
  if (!is_writable(name))
    fail("'{}' is a probe, which is computed when read; expected a state or parameter", name);
  return readable(name);
}

Array Dataflow::fitted(const std::string& name, const Array& value) const {
  const FieldType& type = nodes[writable(name)].type;
  if (value.type().axes() != type.axes() || value.element() != type.element) {
    fail<TypeError>("write to '{}': expected {}, got {}", name, to_string(type), to_string(value.type()));
  }
  return value.with_grid_rank(type.grid.rank());
}

std::vector<NodeId> Dataflow::changing_states() const {
  std::vector<NodeId> states;
  for (NodeId id = 0; id < size(); ++id) {
    if (is_changing_state(id)) states.push_back(id);
  }
  return states;
}

Expression with_loads(const Node& node, const NodeLoader& loader) {
  const Shape extents = node.extents();
  Builder builder(extents);
  return builder.finish(builder.splice(
      node.body, builder.axes(0, extents.rank()),
      [&](NodeId source, Scalar type, const Values& at) { return loader(builder, source, type, at); }));
}

Expression with_sources(const Node& node, const std::function<NodeId(NodeId)>& replacement) {
  return with_loads(node, [&](Builder& builder, NodeId source, Scalar type, const Values& at) {
    return builder.load(replacement(source), type, at);
  });
}

Array uniform_array(const FieldType& type, double number) {
  if (type.element == Element::Float64) return {type.grid, type.tensor, std::vector(type.count(), number)};
  return {type.grid, type.tensor, std::vector(type.count(), static_cast<float>(number))};
}

void check_step_count(std::int64_t count) {
  if (count < 0) fail("step: expected a count of 0 or more, got {}", count);
}

std::string describe(const Node& node) {
  if (node.kind == Kind::State || node.kind == Kind::Parameter) return "'" + node.name + "'";
  return fmt::format("{} ({}:{})", node.name, node.file.substr(node.file.find_last_of('/') + 1), node.line);
}

}  // namespace pinion::ir
