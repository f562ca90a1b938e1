#include "tuning/tuner.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <set>

#include "ir/fail.hpp"

namespace pinion::engine {
namespace {

constexpr std::size_t most_trials_a_section = 128;
constexpr unsigned most_trials_a_batch = 8;
/// A long call is queued in portions of about this length, between which the budget is looked at.
constexpr double portion_seconds = 0.05;
constexpr std::uint64_t most_launches_per_portion = 1 << 16;

/// On the slow side of what builds take.
double first_trial_seconds(const DeviceInfo& device) { return device.type == DeviceType::Cpu ? 3 : 1.5; }

/// Whether running the section, with no swap after it, leaves every field as it is.
bool can_rehearse(const plan::Plan& plan, const ir::Dataflow& graph, plan::FixedSection section) {
  std::set<plan::Place> live;
  for (const auto& [id, field] : plan.fields) {
    if (!field.section) live.insert(field.place);
  }
  return std::ranges::all_of(plan.sections[section], [&](const plan::Launch& launch) {
    const std::size_t inputs = launch.call ? graph[*launch.call].call->operands.size()
                                           : plan.kernels[launch.kernel].kernel.inputs.size();
    return std::ranges::none_of(std::span(launch.arguments).subspan(inputs),
                                [&](plan::Place place) { return live.contains(place); });
  });
}

}  // namespace

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Tuner::Tuner(plan::Plan& plan, const ir::Dataflow& graph, const DeviceInfo& device, const Options& options,
             TunerSettings settings)
    : plan_(plan),
      graph_(graph),
      settings_(std::move(settings)),
      budget_(options.tuning_share, first_trial_seconds(device)),
      largest_batch_(static_cast<int>(std::min(runtime::parallel_builds(device), most_trials_a_batch))),
      may_change_depth_(settings_.is_new_plan && options.steps_per_launch == 0 &&
                        plan.sections[plan::Stride].size() == 1),
      is_automatic_(options.tuning_share > 0) {
  if (!(options.tuning_share >= 0 && options.tuning_share <= 1))
    fail("tuning_share: expected 0 to 1, got {}", options.tuning_share);
  const std::filesystem::path cache =
      is_automatic_ ? runtime::cache_directory_of({.cache_directory = options.cache_directory}) : "";
  for (const ir::Port& port : graph.ports) {
    if (port.max_rate > 0) is_automatic_ = false;  // A pause would lose frames.
    if (period_ == 0 || std::cmp_less(port.every, period_)) period_ = port.every;
  }
  for (const plan::FixedSection section : {plan::Step, plan::Stride}) add_searches(section, device, cache);
  for (Search& search : searches_) {
    if (settings_.is_new_plan) search.recall();
  }
  stride_ = plan.stride_steps;
}

void Tuner::add_searches(plan::FixedSection section, const DeviceInfo& device,
                         const std::filesystem::path& cache) {
  if (!can_rehearse(plan_, graph_, section)) return;
  Search::Limits limits{{1}, 0, settings_.trials_per_kernel};
  if (section == plan::Stride) {
    std::set<int> depths = {plan_.stride_steps};
    for (const int depth : compiler::depths_in_time) {
      if (may_change_depth_ && depth > 1) depths.insert(steps_at(depth));
    }
    limits.depths.assign(depths.begin(), depths.end());
    limits.period = period_;
    limits.may_change_depth = may_change_depth_;
  }
  std::set<std::uint32_t> seen;
  for (std::size_t number = 0; number < plan_.sections[section].size(); ++number) {
    const plan::Launch& launch = plan_.sections[section][number];
    if (!launch.call && plan_.kernels[launch.kernel].kernel.schedule.is_stencil() &&
        seen.insert(launch.kernel).second)
      searches_.emplace_back(plan_, graph_, runtime::Site{section, number}, limits, device, cache);
  }
}

plan::FixedSection Tuner::section_for(std::uint64_t steps) const {
  return steps > 1 && plan_.stride_steps > 1 ? plan::Stride : plan::Step;
}

int Tuner::steps_at(int depth) const {
  return period_ == 0 ? depth : static_cast<int>(divide_up(period_, divide_up(period_, depth)));
}

Search* Tuner::next_search(plan::FixedSection section) {
  Search* next = nullptr;
  double highest = 0;
  std::size_t trials = 0;
  for (Search& search : searches_) {
    if (search.site().section != section) continue;
    trials += search.trials();
    const kernels::Kernel& kernel = plan_.kernels[search.kernel()].kernel;
    const double promise = 1.0 * kernel.domain.count() * kernel.body.code.size() / (search.trials() + 1);
    if (search.is_finished() || promise <= highest) continue;
    next = &search;
    highest = promise;
  }
  return trials < most_trials_a_section ? next : nullptr;
}

void Tuner::during(std::int64_t count, bool is_background, const std::function<void()>& stepping) {
  if (!is_automatic_ || searches_.empty()) return stepping();
  budget_.begin(settings_.clock(), count);
  is_background_ = is_background;
  // Readers of a background run wait for the whole batch, and not every driver builds in parallel.
  batch_now_ = is_background ? 1 : largest_batch_;
  try {
    stepping();
  } catch (...) {
    batch_now_ = 0;
    throw;
  }
  batch_now_ = 0;
  budget_.note_steps(settings_.clock(), 0);
}

void Tuner::advance(runtime::Executor& executor, std::uint64_t steps) {
  while (steps > 0 && batch_now_ > 0 && next_search(section_for(steps)) != nullptr) {
    const plan::FixedSection section = section_for(steps);
    const std::uint64_t whole = launches_per_portion_ * plan_.stride_steps;
    const std::uint64_t portion = std::min(steps, whole);
    const double start = settings_.clock();
    executor.advance(portion);
    steps -= portion;
    const double end = settings_.clock();
    budget_.note_steps(end, portion);
    if (portion == whole && end - start < portion_seconds)
      launches_per_portion_ = std::min(2 * launches_per_portion_, most_launches_per_portion);
    tune_if_affordable(executor, section);
  }
  executor.advance(steps);
}

void Tuner::tune_if_affordable(runtime::Executor& executor, plan::FixedSection section) {
  const int count = budget_.affordable_trials(batch_now_, plan_.stride_steps);
  if (count == 0) return;
  executor.finish();
  budget_.note_steps(settings_.clock(), 0);
  try {
    try_batch(executor, *next_search(section), count);
  } catch (const std::exception&) {
    // The run can do without tuning. If the device has failed, its next launch says so.
    is_automatic_ = false;
  }
  if (is_background_ || !is_automatic_) batch_now_ = 0;
}

int Tuner::try_batch(runtime::Executor& executor, Search& search, int count) {
  const std::vector<Rival> rivals = search.next(count);
  search.note_tried(rivals);
  if (!rivals.empty()) {
    search.remember();  // Already, so that a rival that crashes the driver does so only once.
    challenge(executor, search, rivals);
  }
  if (search.is_finished() && search.site().section == plan::Stride && may_change_depth_)
    try_single_steps(executor, search);
  search.remember();
  budget_.note_trials(settings_.clock(), static_cast<int>(rivals.size()));
  return static_cast<int>(rivals.size());
}

void Tuner::challenge(runtime::Executor& executor, Search& search, const std::vector<Rival>& rivals) {
  const auto entrant = [&](const kernels::Record& record) {
    return runtime::Entrant{&record, steps_at(record.kernel.schedule.steps)};
  };
  std::vector entrants = {entrant(plan_.kernels[search.kernel()])};
  for (const Rival& rival : rivals) entrants.push_back(entrant(rival.record));
  executor.race(search.site(), entrants);
  const auto best =
      std::ranges::min_element(entrants.begin() + 1, entrants.end(), {}, &runtime::Entrant::seconds_per_step);
  if (!beats(best->seconds_per_step, entrants[0].seconds_per_step)) return;
  // The best of several is partly the luckiest, and a winner is remembered for good.
  std::vector rematch = {entrants[0], *best};
  executor.race(search.site(), rematch);
  if (!beats(rematch[1].seconds_per_step, rematch[0].seconds_per_step)) return;
  executor.change_kernel(search.kernel(), *best, [&] {
    search.adopt(rivals[best - entrants.begin() - 1]);
    note_change();
  });
}

void Tuner::try_single_steps(runtime::Executor& executor, Search& search) {
  if (!can_rehearse(plan_, graph_, plan::Step)) return;
  const std::vector<double> seconds = executor.time_steps({1, steps_at(plan_.stride_steps)});
  if (!beats(seconds[0], seconds[1])) return;
  search.prefer_single_steps();
  executor.drop_stride();
  note_change();
}

void Tuner::note_change() {
  stride_ = plan_.stride_steps;
  budget_.forget_speed();
  ++changes_;
}

TuningReport Tuner::tune(runtime::Executor& executor, double seconds) {
  if (!(seconds >= 0)) fail("tune: expected 0 or more seconds, got {}", seconds);
  const double start = settings_.clock();
  const auto time_a_step = [&] {
    const plan::FixedSection section = section_for(plan_.stride_steps);
    if (plan_.sections[section].empty() || !can_rehearse(plan_, graph_, section)) return 0.0;
    return executor.time_steps({steps_at(plan_.stride_steps)})[0];
  };
  TuningReport report{.step_seconds_before = time_a_step()};
  const int changes_before = changes_;
  budget_.begin(settings_.clock(), 0);
  while (Search* search = next_search(section_for(plan_.stride_steps))) {
    int count = budget_.trials_within(seconds - (settings_.clock() - start), largest_batch_);
    if (report.trials == 0 && seconds > 0) count = std::max(count, 1);
    if (count == 0) break;
    report.trials += try_batch(executor, *search, count);
  }
  report.step_seconds_after = changes_ == changes_before ? report.step_seconds_before : time_a_step();
  report.is_finished = next_search(section_for(plan_.stride_steps)) == nullptr;
  report.seconds = settings_.clock() - start;
  return report;
}

std::string Tuner::describe() const {
  std::string text;
  for (const Search& search : searches_) text += search.describe();
  return text;
}

}  // namespace pinion::engine
