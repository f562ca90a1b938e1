#pragma once

#include <vector>

#include "plan.hpp"

namespace pinion::compiler {

struct Estimate {
  kernels::Schedule schedule;
  double seconds = 0;

  double seconds_per_step() const { return seconds / schedule.steps; }
};

/// Estimates the time of one launch on a nominal device with the target's count of compute units. The
/// estimates only rank choices that give the same bits.
struct CostModel {
  /// The stencil schedules that fit on chip, at each of `depths` in time, which ascend.
  std::vector<Estimate> (*stencils)(const kernels::Kernel&, const plan::Target&, const std::vector<int>& depths);
  double (*map_seconds)(const kernels::Kernel&, const plan::Target&);
};

extern const CostModel cpu_costs;
extern const CostModel gpu_costs;

inline const CostModel& costs_for(const plan::Target& target) {
  return target.cpu_schedules ? cpu_costs : gpu_costs;
}

}  // namespace pinion::compiler
