#pragma once

#include "pinion/machine.hpp"

namespace pinion {

struct TuningReport {
  int trials = 0;      ///< The schedules that this call has timed.
  double seconds = 0;  ///< That it took.
  double step_seconds_before = 0;
  double step_seconds_after = 0;
  bool is_finished = false;  ///< Nothing is left to try.
};

/// Times other schedules of the machine's stencils now, for about `seconds` at most, and keeps the fastest.
/// Any time above 0 buys one trial. It changes no state, no step count and no result.
TuningReport tune(Machine& machine, double seconds);

}  // namespace pinion
