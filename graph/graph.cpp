#include "pinion/graph.hpp"

#include <algorithm>

#include "ir/cone.hpp"
#include "ir/fail.hpp"
#include "ir/limits.hpp"
#include "names.hpp"

namespace pinion {
namespace {

using ir::Access;
using ir::node_of;
using ops::Call;
using ops::Point;

/// A node for the value of `field` at step 0, which depends on no state.
ir::NodeId at_step_zero(const Call& call, const Field& field) {
  ir::Dataflow& graph = *Access::graph(field);
  const ir::NodeId root = Access::node(field);
  std::map<ir::NodeId, ir::NodeId> replaced;
  const auto replacement = [&](ir::NodeId id) { return replaced.contains(id) ? replaced.at(id) : id; };
  for (const ir::NodeId id : ir::cone(graph, {root}, true)) {
    if (graph[id].kind == ir::Kind::HostResult)
      call.refuse("an initial value that needs no host operator",
                  "one that needs " + ir::describe(graph[id]));
    if (graph[id].kind == ir::Kind::State) {
      // A state holds rounded values. Behind a copy, an initial product cannot fuse into a sum that reads it.
      const Field initial = Access::field(Access::graph(field), graph[id].initial);
      replaced[id] = Access::node(id == root ? initial : call.copy(initial));
    } else if (std::ranges::any_of(graph[id].inputs(),
                                   [&](ir::NodeId in) { return replaced.contains(in); })) {
      ir::Node copy = graph[id];
      ir::replace_inputs(copy, replacement);
      if (copy.call && copy.call->is_filter()) copy.call->result = replacement(copy.call->result);
      replaced[id] = graph.add(std::move(copy));
    }
  }
  return replacement(root);
}

Field position_along(const Call& call, const FieldType& type, std::size_t axis) {
  return call.compute(type, [&](Point& point) { return point.number_of(point.all[axis]); });
}

}  // namespace

FieldType Field::type() const {
  if (!graph_) fail<TypeError>("an empty Field has no type");
  return node_of(*this).field_type();
}

void Field::next(const Field& value, Location at) const {
  const Call call("next", {*this, value}, at);
  ir::Node& state = node_of(*this);
  if (state.kind != ir::Kind::State) call.refuse("to be called on a state", ir::describe(state));
  if (state.next) call.refuse("one rule for each state", "a second one for " + ir::describe(state));
  if (value.type() != type()) {
    const bool only_element = value.grid() == grid() && value.tensor() == tensor();
    call.refuse(
        fmt::format("{} for the state {}", to_string(type()), ir::describe(state)),
        to_string(value.type()) + (only_element ? " (convert a field with cast, an array with as)" : ""));
  }
  state.next = value.node_;
}

Graph::Graph() : graph_(std::make_shared<ir::Dataflow>()) {}

Field Graph::state(const std::string& name, const Shape& grid, double fill, Element element, Location at) {
  const Call call("state", {}, at, graph_);
  if (const auto limit = ir::unmet_limit({grid, {}, element}))
    call.refuse(*limit, to_string({grid, {}, element}));
  return state(name, full({grid, {}, element}, fill));
}

Field Graph::state(const std::string& name, std::initializer_list<Integer> grid, double fill, Element element,
                   Location at) {
  return state(name, Shape(grid), fill, element, at);
}

Field Graph::state(const std::string& name, const Array& initial, Location at) {
  const Call call("state", {}, at, graph_);
  new_name(call, *graph_, name);
  return state(name, call.constant(initial));
}

Field Graph::state(const std::string& name, const Field& initial, Location at) {
  const Call call("state", {initial}, at, graph_);
  const ir::NodeId start = at_step_zero(call, initial);
  Field field = named_source(call, *graph_, ir::Kind::State, name, initial.type());
  node_of(field).initial = start;
  return field;
}

Field Graph::constant(const Array& value, Location at) {
  return Call("constant", {}, at, graph_).constant(value);
}

Field Graph::full(const FieldType& type, double value, Location at) {
  const Call call("full", {}, at, graph_);
  call.expect_sound(type);
  return call.compute(type, [&](Point& point) {
    // An integer type must see the number whole, so that 0.5 is a true bool.
    return is_integer(type.element) ? point.term(point.literal(ir::Scalar::Float64, value))
                                    : point.read(value);
  });
}

Field Graph::parameter(const std::string& name, const Array& value, Location at) {
  Field field =
      named_source(Call("parameter", {}, at, graph_), *graph_, ir::Kind::Parameter, name, value.type());
  node_of(field).data = ir::view(value, node_of(field).type);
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
  call.expect_sound({grid, {}, element});
  return ops::converted(position_along(call, {grid, {}, ops::working(ir::part_of(element))}, axis), element);
}

Field Graph::compute(const Shape& grid, const Formula& formula, Location at) {
  return compute(grid, {}, formula, at);
}

Field Graph::compute(const Shape& grid, const Shape& tensor, const Formula& formula, Location at) {
  const FieldType type{grid, tensor, Element::Int32};
  std::vector<Field> indices;
  {
    // The formula's own operators speak for themselves, so no call is open around it.
    const Call call("compute", {}, at, graph_);
    call.expect_sound(type);
    if (!formula) call.refuse("a formula", "an empty function");
    for (const std::int64_t extent : type.axes()) {
      if (extent > INT32_MAX) call.refuse("axes shorter than 2^31", to_string(type));
    }
    for (std::size_t axis = 0; axis < grid.rank(); ++axis)
      indices.push_back(position_along(call, {grid, {}, type.element}, axis));
    for (std::size_t axis = 0; axis < tensor.rank(); ++axis)
      indices.push_back(position_along(call, {{}, tensor, type.element}, axis));
  }
  const Field value = formula(indices);
  const Call call("compute", {value}, at, graph_);
  call.expect((value.grid() == grid || value.grid().rank() == 0) &&
                  (tensor.rank() == 0 || value.tensor() == tensor || value.tensor().rank() == 0),
              "a formula that gives a field on " + to_string(grid) +
                  (tensor.rank() == 0 ? "" : " with tensors " + to_string(tensor)));
  return call.rearrange({grid, tensor.rank() == 0 ? value.tensor() : tensor, value.element()},
                        [&](Point& point) { return point.read(value); });
}

Field Graph::probe(const std::string& name, const Field& field, Location at) {
  const Call call("probe", {field}, at, graph_);
  graph_->named.emplace(new_name(call, *graph_, name), Access::node(field));
  return field;
}

}  // namespace pinion
