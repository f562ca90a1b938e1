#pragma once

#include <array>
#include <vector>

#include "plan.hpp"

namespace pinion::compiler {

/// The steps in one launch that are worth considering.
inline constexpr std::array depths_in_time = {1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32};

struct Estimate {
  kernels::Schedule schedule;
  double seconds = 0;

  double seconds_per_step() const { return seconds / schedule.steps; }
};

/// Estimates the time of one launch on a nominal device with the target's count of compute units. The
/// estimates only rank choices that give the same bits.
struct CostModel {
  /// The stencil schedules that fit on chip, at each of `depths` in time, which ascend.
  std::vector<Estimate> (*stencils)(const kernels::Kernel&, const plan::Target&,
                                    const std::vector<int>& depths);
  double (*map_seconds)(const kernels::Kernel&, const plan::Target&);
};

extern const CostModel cpu_costs;
extern const CostModel gpu_costs;

inline const CostModel& costs_for(const plan::Target& target) {
  return target.cpu_schedules ? cpu_costs : gpu_costs;
}

}  // namespace pinion::compiler
