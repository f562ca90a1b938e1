#include <fmt/format.h>

#include "instance.hpp"

namespace pinion {

std::string explain(const Machine& machine) {
  engine::Instance& instance = machine.instance();
  const auto hold = instance.runner().hold();
  const plan::Plan& plan = instance.plan();
  const RuntimeInfo runtime = instance.executor().info();
  const auto describe_kernel = [&](std::uint32_t id) {
    const ProgramInfo& program = runtime.programs[id];
    return fmt::format("{}\n    {} of local memory; {} in {:.2f} s", kernels::describe(plan.kernels[id]),
                       plan::byte_size(runtime.kernels[id].local_memory_bytes),
                       program.from_cache ? "loaded from the cache" : "built", program.build_seconds);
  };
  const DeviceInfo& device = machine.device();
  return fmt::format("Device: {} ({})\n{}{}{}{}", device.name, device.platform.name,
                     plan::list_launches(plan, describe_kernel), instance.tuner().describe(),
                     instance.executor().list_variants(), plan::list_buffers(plan));
}

}  // namespace pinion
