#pragma once

#include <vector>

#include "plan.hpp"

namespace pinion::compiler {

// Estimates of one launch on a nominal GPU or CPU with the target's count of compute units. They only rank
// choices that give the same bits.

struct Estimate {
  kernels::Schedule schedule;
  double seconds = 0;
};

/// The fastest tile or strip at each of `depths` at which one fits on chip.
std::vector<Estimate> best_stencil_schedules(const kernels::Kernel& kernel, const plan::Target& target,
                                             const std::vector<int>& depths);

/// For a kernel that reads and writes each of its registers once.
double map_seconds(const kernels::Kernel& kernel, const plan::Target& target);

}  // namespace pinion::compiler
