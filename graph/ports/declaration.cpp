#include "ir/limits.hpp"
#include "names.hpp"

namespace pinion {
namespace {

using ir::Access;
using ops::Call;

template <class Signature>
void expect_callable(const Call& call, const Callback<Signature>& callback) {
  if (!callback.call) call.refuse("a function to call", "an empty one");
  if (static_cast<bool>(callback.hooks.save) != static_cast<bool>(callback.hooks.load))
    call.refuse("both of the hooks save and load, or neither", "only one");
}

void expect_period(const Call& call, std::int64_t every) {
  if (every < 1) call.refuse("every 1 or more steps", fmt::format("every {}", every));
}

/// Operators read a copy of it, which the compiler may store in planes, or drop.
Field supplied(const Call& call, ir::Dataflow& graph, ir::Kind kind, const std::string& name,
               const FieldType& type) {
  Field field = named_source(call, graph, kind, name, type);
  ir::node_of(field).layout = ir::Layout::Interleaved;
  return field;
}

void add_port(ir::Dataflow& graph, ir::Port port, Binding binding) {
  graph.bindings.emplace(port.name, std::move(binding));
  graph.ports.push_back(std::move(port));
}

}  // namespace

Field Graph::sensor(const std::string& name, const FieldType& type, const Sensor& sensor,
                    const SensorTiming& timing, Location at) {
  const Call call("sensor", {}, at, graph_);
  expect_callable(call, sensor);
  expect_period(call, timing.every);
  if (!ir::is_sound_rate(timing.max_rate))
    call.refuse("a max_rate of 0, or at least 0.001 frames a second", fmt::format("{}", timing.max_rate));
  Field field = supplied(call, *graph_, ir::Kind::Sensor, name, type);
  add_port(*graph_,
           {ir::PortKind::Sensor,
            ir::node_of(field).name,
            Access::node(field),
            {},
            timing.pipelined,
            timing.every,
            timing.max_rate},
           sensor);
  return call.copy(field);
}

void Graph::actuator(const std::string& name, const Field& field, const Actuator& actuator,
                     const ActuatorTiming& timing, Location at) {
  const Call call("actuator", {field}, at, graph_);
  expect_callable(call, actuator);
  expect_period(call, timing.every);
  ir::Port port{.kind = ir::PortKind::Actuator,
                .name = new_name(call, *graph_, name),
                .pipelined = timing.pipelined,
                .every = timing.every};
  if (const auto& initial = timing.initial) {
    call.expect(timing.pipelined && initial->type().axes() == field.type().axes() &&
                    ir::has_same_bytes(initial->element(), field.element()),
                "an initial value only if it is pipelined, and of the field's type",
                to_string(initial->type()));
    port.initial = Access::node(call.constant(ir::view(*initial, field.type())));
  }
  port.node = Access::node(call.copy(field, ir::Layout::Interleaved));
  graph_->named.emplace(port.name, port.node);
  add_port(*graph_, std::move(port), actuator);
}

Field Graph::host_operator(const std::string& name, const std::vector<Field>& inputs, const FieldType& type,
                           const HostOperator& function, Location at) {
  const Call call("host_operator", {inputs.begin(), inputs.end()}, at, graph_);
  expect_callable(call, function);
  ir::Port port{.kind = ir::PortKind::HostOperator};
  for (const Field& x : inputs) port.operands.push_back(Access::node(call.copy(x, ir::Layout::Interleaved)));
  Field field = supplied(call, *graph_, ir::Kind::HostResult, name, type);
  port.name = ir::node_of(field).name;
  port.node = Access::node(field);
  add_port(*graph_, std::move(port), function);
  return call.copy(field);
}

}  // namespace pinion
