#pragma once

#include <array>
#include <cstdint>

namespace pinion::engine {

/// How much tuning a run can pay for. It reads no clock: each `now` is in seconds from any fixed time.
class Budget {
 public:
  /// `first_trial_seconds` is what a trial is taken to cost until one has been made.
  Budget(double share, double first_trial_seconds) : share_(share), batch_seconds_(first_trial_seconds) {}

  /// A call starts that will make `steps` steps.
  void begin(double now, std::uint64_t steps);
  /// The time since the last note went into stepping, and `steps` more are under way.
  void note_steps(double now, std::uint64_t steps);
  /// The time since the last note went into a batch of trials.
  void note_trials(double now, int trials);
  /// The steps have become faster, so what the call still needs is no longer known.
  void forget_speed() { speeds_ = {}; }

  /// The most trials, up to `most`, that are expected to take no more than `seconds` as one batch.
  int trials_within(double seconds, int most) const;
  /// The same for what is left of the share. It is 0 while saving up for a batch that uses more cores.
  int affordable_trials(int most, int steps_per_launch) const;

 private:
  double share_;
  double last_note_ = 0;
  double stepping_seconds_ = 0;
  double tuning_seconds_ = 0;
  int trials_ = 0;
  double batch_seconds_;
  int batch_trials_ = 1;

  std::uint64_t steps_left_ = 0;
  double window_seconds_ = 0;
  std::uint64_t window_steps_ = 0;
  /// Seconds a step in the call's last two windows. Only the lesser is believed, as a driver may build at a
  /// first launch.
  std::array<double, 2> speeds_{};
};

}  // namespace pinion::engine
