#include "tuning/budget.hpp"

#include <algorithm>
#include <utility>

#include "executor.hpp"

namespace pinion::engine {
namespace {

constexpr double shortest_window_seconds = 0.25;

}  // namespace

void Budget::begin(double now, std::uint64_t steps) {
  last_note_ = now;
  steps_left_ = steps;
  window_seconds_ = 0;
  window_steps_ = 0;
  forget_speed();  // Calls of another length have another speed.
}

void Budget::note_steps(double now, std::uint64_t steps) {
  const double seconds = now - std::exchange(last_note_, now);
  stepping_seconds_ += seconds;
  steps_left_ -= std::min(steps_left_, steps);
  window_seconds_ += seconds;
  window_steps_ += steps;
  if (window_seconds_ < shortest_window_seconds || steps == 0) return;
  speeds_ = {speeds_[1], std::exchange(window_seconds_, 0) / std::exchange(window_steps_, 0)};
}

void Budget::note_trials(double now, int trials) {
  const double seconds = now - std::exchange(last_note_, now);
  tuning_seconds_ += seconds;
  if (trials == 0) return;
  trials_ += trials;
  batch_seconds_ = seconds;
  batch_trials_ = trials;
}

int Budget::trials_within(double seconds, int most) const {
  // Some drivers build in parallel and some do not, so fewer trials may be no quicker, and more may be
  // slower.
  if (seconds < batch_seconds_) return 0;
  return static_cast<int>(std::min<double>(most, batch_trials_ * seconds / batch_seconds_));
}

int Budget::affordable_trials(int most, int steps_per_launch) const {
  const double step_seconds = std::ranges::min(speeds_);
  const double left = share_ * (stepping_seconds_ + step_seconds * steps_left_) - tuning_seconds_;
  int trials = trials_within(left, most);
  // On a large grid the first timings outweigh the builds. The incumbent is timed too.
  const double timing_seconds = runtime::launches_to_time * steps_per_launch * step_seconds;
  while (trials_ == 0 && trials > 0 && trials * batch_seconds_ + (trials + 1) * timing_seconds > left)
    --trials;
  return trials >= std::min(most, trials_ + 1) ? trials : 0;
}

}  // namespace pinion::engine
