#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "pinion/tuning.hpp"
#include "tuning/budget.hpp"
#include "tuning/search.hpp"

namespace pinion::engine {

double steady_seconds();

struct TunerSettings {
  /// The plan comes straight from the compiler. Any other starts as it is, and keeps its depth, which its
  /// user may have chosen.
  bool is_new_plan = false;
  /// A rival must be faster by this factor, so that noise seldom wins.
  double least_gain = 1.03;
  std::size_t trials_per_kernel = 32;
  std::function<double()> clock = steady_seconds;
};

/// Decides when to time which schedules, and puts the winners into the plan and its executor. All but
/// `stride` needs a hold on the machine's runner.
class Tuner {
 public:
  /// Applies what is remembered, so it comes before the executor. The plan and the graph must outlive it.
  Tuner(plan::Plan& plan, const ir::Dataflow& graph, const DeviceInfo& device, const Options& options,
        TunerSettings settings);

  /// Runs `stepping`, which makes up to `count` steps. Only within it does `advance` tune.
  void during(std::int64_t count, bool is_background, const std::function<void()>& stepping);
  /// As the executor's, with trials between its launches when the run can pay for them.
  void advance(runtime::Executor& executor, std::uint64_t steps);
  TuningReport tune(runtime::Executor& executor, double seconds);

  int stride() const { return stride_; }
  std::string describe() const;

 private:
  void add_searches(plan::FixedSection section, const DeviceInfo& device, const std::filesystem::path& cache);
  plan::FixedSection section_for(std::uint64_t steps) const;
  /// The steps that a launch of this depth makes in a run.
  int steps_at(int depth) const;
  /// The one that most deserves a trial, if any is left.
  Search* next_search(plan::FixedSection section);
  void tune_if_affordable(runtime::Executor& executor, plan::FixedSection section);
  /// Returns the count of trials made.
  int try_batch(runtime::Executor& executor, Search& search, int count);
  /// Adopts the best of the rivals if it beats the kernel in use.
  void challenge(runtime::Executor& executor, Search& search, const std::vector<Rival>& rivals);
  bool beats(double seconds, double other) const { return seconds * settings_.least_gain < other; }
  void try_single_steps(runtime::Executor& executor, Search& search);
  void note_change();

  plan::Plan& plan_;
  const ir::Dataflow& graph_;
  TunerSettings settings_;
  Budget budget_;
  int largest_batch_;
  std::int64_t period_ = 0;
  bool may_change_depth_;
  bool is_automatic_;
  std::vector<Search> searches_;
  std::atomic<int> stride_;
  int changes_ = 0;

  /// The most trials in a batch of the present call, or 0 if there shall be none.
  int batch_now_ = 0;
  bool is_background_ = false;
  std::uint64_t launches_per_portion_ = 16;
};

}  // namespace pinion::engine
