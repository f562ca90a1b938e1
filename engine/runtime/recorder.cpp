#include "recorder.hpp"

#include <algorithm>

namespace pinion::runtime {
namespace {

/// More than the executor queues ahead, so that reporting seldom waits.
constexpr std::size_t most_pending = 1024;

}  // namespace

Recorder::Recorder(const cl::Context& context, const DeviceInfo& device, cl::CommandQueue queue,
                   LaunchTimes report)
    : queue_(std::move(queue)),
      report_(std::move(report)),
      program_(build_aside(context, device, {"pinion_tick", "kernel void pinion_tick() {}"})),
      tick_(cl::Kernel(**program_.program, program_.info.kernel_name.c_str())) {
  tick()->wait();  // A driver may build at the first launch.
}

// An empty kernel, as not every driver gives a marker times.
Tracked<cl::Event> Recorder::tick() {
  cl::Event event;
  queue_.enqueueNDRangeKernel(*tick_, cl::NullRange, 1, 1, nullptr, &event);
  return Tracked(std::move(event));
}

void Recorder::add(Site site, const cl::Event& command) {
  pending_.push_back({site, std::nullopt, Tracked(command)});
  report(most_pending);
}

void Recorder::add_all(Site site, const std::function<void()>& enqueue) {
  Tracked<cl::Event> before = tick();
  enqueue();
  pending_.push_back({site, std::move(before), tick()});
  report(most_pending);
}

void Recorder::report(std::size_t left) {
  for (; pending_.size() > left; pending_.pop_front()) {
    const auto& [site, before, last] = pending_.front();
    last->wait();
    const cl_ulong last_start = last->getProfilingInfo<CL_PROFILING_COMMAND_START>();
    const cl_ulong start = before ? (*before)->getProfilingInfo<CL_PROFILING_COMMAND_END>() : last_start;
    const cl_ulong end = before ? last_start : last->getProfilingInfo<CL_PROFILING_COMMAND_END>();
    if (!origin_) origin_ = start;
    const auto seconds = [](cl_ulong from, cl_ulong to) { return 1e-9 * (std::max(from, to) - from); };
    report_(site, seconds(*origin_, start), seconds(start, end));
  }
}

}  // namespace pinion::runtime
