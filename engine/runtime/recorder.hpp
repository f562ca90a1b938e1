#pragma once

#include <deque>
#include <functional>

#include "programs.hpp"

namespace pinion::runtime {

/// Reads the device's own times for launches, and holds only a bounded number of events.
class Recorder {
 public:
  /// The queue must have profiling enabled.
  Recorder(const cl::Context& context, const DeviceInfo& device, cl::CommandQueue queue, LaunchTimes report);

  /// Notes a launch that is one command.
  void add(Site site, const cl::Event& command);
  /// Notes all that `enqueue` queues as one launch. Libraries give no events for their commands.
  void add_all(Site site, const std::function<void()>& enqueue);
  /// Waits for all but the last `left` launches, and reports them in order.
  void report(std::size_t left = 0);

 private:
  /// One command, or else all between two.
  struct Pending {
    Site site;
    std::optional<Tracked<cl::Event>> before;
    Tracked<cl::Event> last;
  };

  Tracked<cl::Event> tick();

  cl::CommandQueue queue_;
  LaunchTimes report_;
  BuiltProgram program_;
  Tracked<cl::Kernel> tick_;
  std::deque<Pending> pending_;
  std::optional<cl_ulong> origin_;
};

}  // namespace pinion::runtime
