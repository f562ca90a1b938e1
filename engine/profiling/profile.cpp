#include "pinion/profile.hpp"

#include <map>

#include "bandwidth.hpp"
#include "instance.hpp"

namespace pinion {
namespace {

KernelProfile describe(const engine::Instance& instance, runtime::Site site) {
  const plan::Launch& launch = instance.plan().sections[site.section][site.launch];
  KernelProfile described{launch.computes};
  const auto add_bytes = [&](const std::vector<kernels::Register>& registers) {
    for (const kernels::Register& reg : registers) described.bytes += reg.bytes();
  };
  if (launch.call) {
    const bool is_own = instance.graph()[*launch.call].call->routine == ir::Routine::UserKernel;
    described.schedule = is_own ? "an opencl_kernel" : "a library's kernels";
    add_bytes(plan::call_registers(instance.graph(), *launch.call));
  } else {
    const kernels::Record& record = instance.plan().kernels[launch.kernel];
    described.schedule = kernels::describe(record);
    add_bytes(record.kernel.inputs);
    add_bytes(record.kernel.outputs);
  }
  return described;
}

}  // namespace

Profile profile(Machine& machine, std::int64_t steps) {
  engine::Instance& instance = machine.instance();
  Profile result{instance.device().name};
  std::map<runtime::Site, std::size_t> positions;
  const auto note = [&](runtime::Site site, double start, double seconds) {
    const auto [entry, is_new] = positions.try_emplace(site, result.kernels.size());
    if (is_new) result.kernels.push_back(describe(instance, site));
    KernelProfile& kernel = result.kernels[entry->second];
    ++kernel.count;
    kernel.seconds += seconds;
    if (result.events.size() < Profile::max_events) {
      result.events.push_back({entry->second, start, seconds});
    } else {
      ++result.events_left_out;
    }
  };
  instance.runner().step(steps, [&](const std::function<void()>& stepping) {
    const std::uint64_t before = instance.steps();
    instance.executor().record(stepping, note);
    result.steps = instance.steps() - before;
    // Afterwards, as a driver may give the machine its memory only at the first launch.
    result.peak_bytes_per_second = runtime::copy_bandwidth(instance.device(), machine.device_bytes());
  });
  return result;
}

}  // namespace pinion
