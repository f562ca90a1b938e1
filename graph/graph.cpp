#include "pinion/graph.hpp"

#include <algorithm>

#include "ir/cone.hpp"
#include "ir/fail.hpp"
#include "ir/limits.hpp"
#include "ops/call.hpp"
#include "pinion/ops.hpp"

namespace pinion {
namespace {

using ir::Access;
using ops::Call;

ir::Node& node_of(const Field& field) { return Access::graph(field)->nodes[Access::node(field)]; }

void expect_new_name(const Call& call, const ir::Dataflow& graph, const std::string& name) {
  if (!ir::is_sound_name(name)) {
    call.refuse(fmt::format("a name of 1 to {} bytes with no control characters", ir::max_name_bytes),
                fmt::format("one of {} bytes", name.size()));
  }
  if (graph.named.contains(name)) call.refuse("a name that is not yet in use", "'" + name + "'");
}

Field named_source(const Call& call, ir::Dataflow& graph, ir::Kind kind, const std::string& name,
                   const FieldType& type) {
  expect_new_name(call, graph, name);
  Field field = call.source(kind, type);
  node_of(field).name = name;
  graph.named.emplace(name, Access::node(field));
  return field;
}

/// A node for the value of `field` at step 0, which depends on no state.
ir::NodeId at_step_zero(const Field& field, Location at) {
  ir::Dataflow& graph = *Access::graph(field);
  const ir::NodeId root = Access::node(field);
  std::map<ir::NodeId, ir::NodeId> replaced;
  const auto replacement = [&](ir::NodeId id) { return replaced.contains(id) ? replaced.at(id) : id; };
  for (const ir::NodeId id : ir::cone(graph, {root})) {
    if (graph[id].kind == ir::Kind::State) {
      // A state holds rounded values. Behind a copy, an initial product cannot fuse into a sum that reads it.
      const Field initial = Access::field(Access::graph(field), graph[id].initial);
      replaced[id] = Access::node(id == root ? initial : cast(initial, initial.element(), at));
    } else if (std::ranges::any_of(graph[id].inputs(),
                                   [&](ir::NodeId in) { return replaced.contains(in); })) {
      ir::Node copy = graph[id];
      copy.body = ir::with_sources(copy, replacement);
      replaced[id] = graph.add(std::move(copy));
    }
  }
  return replacement(root);
}

}  // namespace

FieldType Field::type() const {
  if (!graph_) fail<TypeError>("an empty Field has no type");
  return node_of(*this).type;
}

void Field::next(const Field& value, Location at) const {
  const Call call("next", {*this, value}, at);
  ir::Node& state = node_of(*this);
  if (state.kind != ir::Kind::State) call.refuse("to be called on a state", ir::describe(state));
  if (state.next) call.refuse("one rule for each state", "a second one for " + ir::describe(state));
  if (value.type() != state.type) {
    const bool only_element = value.grid() == grid() && value.tensor() == tensor();
    call.refuse(
        fmt::format("{} for the state {}", to_string(state.type), ir::describe(state)),
        to_string(value.type()) + (only_element ? " (convert a field with cast, an array with as)" : ""));
  }
  state.next = value.node_;
}

Graph::Graph() : graph_(std::make_shared<ir::Dataflow>()) {}

Field Graph::state(const std::string& name, const Shape& grid, double fill, Element element, Location at) {
  const Call call("state", {}, at, graph_);
  return state(name, call.compute({grid, {}, element}, [&](ops::Point& point) { return point.number(fill); }),
               at);
}

Field Graph::state(const std::string& name, std::initializer_list<Integer> grid, double fill, Element element,
                   Location at) {
  return state(name, Shape(grid), fill, element, at);
}

Field Graph::state(const std::string& name, const Array& initial, Location at) {
  expect_new_name(Call("state", {}, at, graph_), *graph_, name);
  return state(name, constant(initial, at), at);
}

Field Graph::state(const std::string& name, const Field& initial, Location at) {
  const Call call("state", {initial}, at, graph_);
  const ir::NodeId start = at_step_zero(initial, at);
  Field field = named_source(call, *graph_, ir::Kind::State, name, initial.type());
  node_of(field).initial = start;
  return field;
}

Field Graph::constant(const Array& value, Location at) {
  Field field = Call("constant", {}, at, graph_).source(ir::Kind::Constant, value.type());
  node_of(field).data = value;
  return field;
}

Field Graph::parameter(const std::string& name, const Array& value, Location at) {
  Field field =
      named_source(Call("parameter", {}, at, graph_), *graph_, ir::Kind::Parameter, name, value.type());
  node_of(field).data = value;
  return field;
}

Field Graph::parameter(const std::string& name, double value, Element element, Location at) {
  return parameter(name, ir::uniform_array({{}, {}, element}, value), at);
}

Field Graph::coordinate(const Shape& grid, std::size_t axis, Element element, Location at) {
  const Call call("coordinate", {}, at, graph_);
  if (axis >= grid.rank()) {
    call.refuse("an axis of the grid, counted from 0",
                fmt::format("axis {} of {}", static_cast<std::int64_t>(axis), to_string(grid)));
  }
  return call.compute({grid, {}, element}, [&](ops::Point& point) {
    return point.cast(point.grid[axis], ir::scalar_of(element));
  });
}

Field Graph::probe(const std::string& name, const Field& field, Location at) {
  expect_new_name(Call("probe", {field}, at, graph_), *graph_, name);
  graph_->named.emplace(name, Access::node(field));
  return field;
}

}  // namespace pinion
