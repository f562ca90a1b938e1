#include "instance.hpp"

#include <algorithm>
#include <bit>

namespace pinion::engine {
namespace {

Role role_of(ir::Kind kind) {
  switch (kind) {
    case ir::Kind::State: return Role::State;
    case ir::Kind::Parameter: return Role::Parameter;
    case ir::Kind::Sensor: return Role::Sensor;
    default: return Role::Probe;
  }
}

}  // namespace

plan::Target target_for(const DeviceInfo& device, Schedules schedules) {
  const bool is_cpu = device.type == DeviceType::Cpu;
  const auto lanes =
      static_cast<std::int32_t>(std::bit_floor(std::clamp(device.float_vector_width, 4U, 16U)));
  const auto bounded = [](std::uint64_t value, std::uint64_t most) {
    return static_cast<std::int32_t>(std::min(value, most));
  };
  return {.cpu_schedules = schedules == Schedules::ForDevice ? is_cpu : schedules == Schedules::Cpu,
          .has_nvidia_extras = !is_cpu && std::ranges::count(device.extensions, "cl_nv_compiler_options") > 0,
          .vector_lanes = lanes,
          .maths_lanes = is_cpu ? lanes : 1,
          .compute_units = bounded(std::max(1U, device.compute_units), 1 << 16),
          .max_group_size = bounded(device.max_work_group_size, 1024),
          // Less one, for a stencil's two numbers.
          .max_buffer_arguments = bounded(device.max_argument_bytes / 8 - 1, 511),
          .local_bytes = bounded(device.local_memory_bytes, 1 << 20)};
}

std::vector<FieldInfo> fields_of(const ir::Dataflow& graph) {
  std::vector<FieldInfo> fields;
  for (const auto& [name, id] : graph.named) {
    fields.push_back(
        {name, graph.is_own_name(name) ? role_of(graph[id].kind) : Role::Probe, graph[id].field_type()});
  }
  return fields;
}

Instance::Instance(ir::Dataflow graph, plan::Plan plan, DeviceInfo device, const Options& options,
                   TunerSettings tuning)
    : graph_(std::move(graph)),
      plan_(std::move(plan)),
      device_(std::move(device)),
      tuner_(plan_, graph_, device_, options, std::move(tuning)),
      executor_(plan_, graph_, device_, {options.on_build, options.cache_directory}) {
  for (const auto& [node, place] : plan_.uploads) executor_.upload(place, graph_[node], *graph_[node].data);
}

void Instance::changing(const std::function<void()>& work) {
  const bool was_whole = std::exchange(is_whole_, false);
  work();
  is_whole_ = was_whole;
}

void Instance::initialise() {
  is_whole_ = true;
  is_prepared_ = false;
  changing([&] {
    for (const auto& [node, place] : plan_.initial_uploads)
      executor_.upload(place, graph_[node], *graph_[node].data);
    executor_.run(plan::Initialise);
  });
}

void Instance::prepare() {
  if (!is_whole_)
    throw DeviceError("the device failed while the state was changing; reset, or restore a checkpoint");
  if (!is_prepared_) executor_.run(plan::Prepare);
  if (!is_prepared_ || !has_totals_) executor_.run(plan::Carry);
  is_prepared_ = has_totals_ = true;
}

void Instance::advance(std::uint64_t steps) {
  prepare();
  changing([&] { tuner_.advance(executor_, steps); });
}

TuningReport Instance::tune(double seconds) {
  prepare();
  return tuner_.tune(executor_, seconds);
}

void Instance::finish() {
  changing([&] { executor_.finish(); });
}

plan::Place Instance::compute(ir::NodeId id) {
  const plan::Readable& field = plan_.fields.at(id);
  prepare();
  if (field.section) executor_.run(*field.section);
  return field.place;
}

Array Instance::get(ir::NodeId id) { return executor_.download(compute(id), graph_[id]); }

void Instance::set(ir::NodeId id, const Array& value) {
  const plan::Place place = plan_.fields.at(id).place;
  ir::Node& node = graph_.nodes[id];
  changing([&] { executor_.upload(place, node, value); });
  if (node.kind == ir::Kind::Parameter) node.data = value;
  if (node.kind == ir::Kind::State) has_totals_ = false;
  // Nothing hoisted depends on a port or a changing state.
  if (node.kind <= ir::Kind::Parameter && place.buffer == place.twin) is_prepared_ = false;
}

std::span<std::byte> Instance::slot(std::size_t port, std::size_t number) {
  return executor_.slot(port, number);
}

void Instance::show(std::size_t port, std::size_t number) {
  changing([&] { executor_.send(port, number); });
}

void Instance::capture(std::size_t port, std::size_t number) {
  compute(graph_.ports[port].node);
  executor_.receive(port, number);
}

}  // namespace pinion::engine
