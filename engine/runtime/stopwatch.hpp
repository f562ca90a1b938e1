#pragma once

#include <functional>
#include <vector>

#include "opencl.hpp"

namespace pinion::runtime {

/// Work that can be done again and again.
struct Lap {
  /// Queues it once. The flag changes from each time to the next.
  std::function<void(bool flag)> enqueue;
  int steps = 1;
};

/// The least seconds for a step of each, or infinity for one that cannot be launched. They take turns, so
/// that a change in the device's clock or load meets them all alike.
std::vector<double> time_in_turns(const cl::CommandQueue& queue, const std::vector<Lap>& laps);

}  // namespace pinion::runtime
