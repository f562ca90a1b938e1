#include <algorithm>

#include "ir/fail.hpp"
#include "ir/limits.hpp"
#include "plan.hpp"

namespace pinion::plan {
namespace {

void check_fits(const Plan& plan, Place place, const kernels::Register& reg) {
  for (const std::uint32_t buffer : {place.buffer, place.twin}) {
    require(buffer < plan.buffers.size() && reg.bytes() <= plan.buffers[buffer].bytes,
            "a field exceeds its buffer");
  }
}

bool has_two_buffers(const std::pair<const ir::NodeId, Readable>& field) {
  return field.second.place.buffer != field.second.place.twin;
}

std::vector<kernels::Register> registers_of(const Plan& plan, const ir::Dataflow& graph,
                                            const Launch& launch) {
  if (launch.call) {
    require(*launch.call < graph.size() && graph[*launch.call].call &&
                graph[*launch.call].call->routine != ir::Routine::Result,
            "a launch has no routine");
    return call_registers(graph, *launch.call);
  }
  require(launch.kernel < plan.kernels.size(), "a launch has no kernel");
  const kernels::Kernel& kernel = plan.kernels[launch.kernel].kernel;
  std::vector<kernels::Register> registers = kernel.inputs;
  registers.insert(registers.end(), kernel.outputs.begin(), kernel.outputs.end());
  require(std::ssize(registers) <= plan.target.max_buffer_arguments, "a kernel has too many arguments");
  return registers;
}

void check_launch(const Plan& plan, const ir::Dataflow& graph, const Launch& launch, bool is_stride) {
  const std::vector<kernels::Register> registers = registers_of(plan, graph, launch);
  require(launch.arguments.size() == registers.size(), "a launch has the wrong count of arguments");
  for (std::size_t k = 0; k < registers.size(); ++k) check_fits(plan, launch.arguments[k], registers[k]);
  require(launch.call || is_stride || plan.kernels[launch.kernel].kernel.schedule.steps == 1,
          "a kernel for several steps runs for one");
  require(!is_stride || (!launch.call && plan.kernels[launch.kernel].kernel.schedule.is_stencil() &&
                         plan.kernels[launch.kernel].kernel.schedule.steps >= plan.stride_steps),
          "a kernel cannot advance a whole stride");
}

}  // namespace

void check(const Plan& plan, const ir::Dataflow& graph) {
  for (const kernels::Record& record : plan.kernels) {
    kernels::check(record.kernel);
    const kernels::Schedule& schedule = record.kernel.schedule;
    require(schedule.group_size() <= plan.target.max_group_size &&
                ((!schedule.shuffles && schedule.registers == 0) || plan.target.has_nvidia_extras) &&
                record.geometry.local_bytes <= plan.target.local_bytes,
            "a kernel exceeds its device's limits");
  }
  for (const Buffer& buffer : plan.buffers) {
    require(buffer.bytes > 0 && buffer.bytes <= 16 * ir::max_field_count, "a buffer has an unsound size");
  }
  require(plan.sections.size() >= FirstProbe && plan.stride_steps >= 1 &&
              (plan.stride_steps == 1 || !plan.sections[Stride].empty()),
          "a section is missing");
  require(plan.changes_states() || std::ranges::none_of(plan.fields, has_two_buffers),
          "no launch advances the states");
  for (std::size_t number = 0; number < plan.sections.size(); ++number) {
    for (const Launch& launch : plan.sections[number]) check_launch(plan, graph, launch, number == Stride);
  }
  for (const auto& [giver, taker] : plan.handovers) {
    for (const std::uint32_t buffer : {giver.buffer, giver.twin, taker.buffer, taker.twin}) {
      require(buffer < plan.buffers.size() && plan.buffers[buffer].bytes == plan.buffers[giver.buffer].bytes,
              "states trade unequal buffers");
    }
  }
  for (const auto* uploads : {&plan.uploads, &plan.initial_uploads}) {
    for (const auto& [node, place] : *uploads) {
      require(node < graph.size() &&
                  (graph[node].kind == ir::Kind::Constant || graph[node].kind == ir::Kind::Parameter),
              "an upload has no data");
      check_fits(plan, place, kernels::register_for(graph[node]));
    }
  }
  require(std::ranges::equal(plan.fields, graph.reachable_from_host(), {},
                             [](const auto& entry) { return entry.first; }),
          "a field has no place");
  for (const auto& [id, field] : plan.fields) {
    check_fits(plan, field.place, kernels::register_for(graph[id]));
    require(!field.section || (*field.section >= FirstProbe && *field.section < plan.sections.size()),
            "a probe has no section");
  }
}

}  // namespace pinion::plan
