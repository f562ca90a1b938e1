#pragma once

#include <vector>

#include "plan.hpp"

namespace pinion::compiler {

struct Estimate {
  kernels::Schedule schedule;
  double seconds = 0;
};

/// Estimates the time of one launch on a nominal device with the target's count of compute units. The
/// estimates only rank choices that give the same bits.
struct CostModel {
  /// The fastest stencil schedule at each of `depths` in time at which one fits on chip.
  std::vector<Estimate> (*best_stencils)(const kernels::Kernel&, const plan::Target&,
                                         const std::vector<int>& depths);
  double (*map_seconds)(const kernels::Kernel&, const plan::Target&);
};

extern const CostModel cpu_costs;
extern const CostModel gpu_costs;

inline const CostModel& costs_for(const plan::Target& target) {
  return target.cpu_schedules ? cpu_costs : gpu_costs;
}

}  // namespace pinion::compiler
