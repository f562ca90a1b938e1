#include "instance.hpp"

#include <algorithm>
#include <bit>

namespace pinion::engine {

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
    const Role own_role = graph[id].kind == ir::Kind::State ? Role::State : Role::Parameter;
    fields.push_back({name, graph.is_writable(name) ? own_role : Role::Probe, graph[id].type});
  }
  return fields;
}

Instance::Instance(ir::Dataflow graph, plan::Plan plan, DeviceInfo device, const Options& options)
    : graph_(std::move(graph)),
      plan_(std::move(plan)),
      device_(std::move(device)),
      executor_(plan_, device_, {options.on_build, options.cache_directory}) {
  for (const auto& [node, place] : plan_.uploads) executor_.upload(place, *graph_[node].data);
}

void Instance::reset() {
  is_whole_ = false;
  for (const auto& [node, place] : plan_.initial_uploads) executor_.upload(place, *graph_[node].data);
  executor_.run(plan::Initialise);
  resume_at(0);
}

void Instance::resume_at(std::uint64_t steps) {
  steps_ = steps;
  is_whole_ = true;
  is_prepared_ = false;
}

void Instance::prepare() {
  if (!is_whole_)
    throw DeviceError("the device failed while the state was changing; reset, or restore a checkpoint");
  if (!is_prepared_) executor_.run(plan::Prepare);
  is_prepared_ = true;
}

void Instance::step(std::int64_t count) {
  ir::check_step_count(count);
  prepare();
  is_whole_ = false;
  executor_.advance(count);
  is_whole_ = true;
  steps_ += count;
}

Array Instance::read(const std::string& name) {
  const FieldType& type = graph_[graph_.readable(name)].type;
  const plan::Readable& field = plan_.fields.at(name);
  prepare();
  if (field.section) executor_.run(*field.section);
  return executor_.download(field.place, type);
}

void Instance::write(const std::string& name, const Array& value) {
  const Array fitted = graph_.fitted(name, value);
  const plan::Place place = plan_.fields.at(name).place;
  const bool was_whole = std::exchange(is_whole_, false);
  executor_.upload(place, fitted);
  is_whole_ = was_whole;
  if (ir::Node& node = graph_.nodes[graph_.writable(name)]; node.kind == ir::Kind::Parameter)
    node.data = fitted;
  // Nothing hoisted depends on a changing state.
  if (place.buffer == place.twin) is_prepared_ = false;
}

}  // namespace pinion::engine
