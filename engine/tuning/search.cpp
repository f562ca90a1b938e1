#include "tuning/search.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "lowering/lower.hpp"

namespace pinion::engine {

Search::Search(plan::Plan& plan, const ir::Dataflow& graph, runtime::Site site, Limits limits,
               const DeviceInfo& device, const std::filesystem::path& cache)
    : plan_(plan),
      graph_(graph),
      site_(site),
      kernel_(plan.sections[site.section][site.launch].kernel),
      limits_(std::move(limits)),
      first_fingerprint_(fingerprint(record())),
      first_description_(kernels::describe(record())) {
  if (cache.empty()) return;
  entry_.emplace(cache, device,
                 fmt::format("tuned at depths {} within {}, free: {}", fmt::join(limits_.depths, " "),
                             limits_.period, limits_.may_change_depth),
                 first_fingerprint_);
}

void Search::install(plan::Plan& plan, const kernels::Record& record) const {
  plan.kernels[kernel_] = record;
  if (site_.section != plan::Stride || plan.stride_steps == record.kernel.schedule.steps) return;
  plan.stride_steps = record.kernel.schedule.steps;
  plan.sections[plan::Stride][site_.launch].ends_because = "this many steps were timed as the fastest";
}

std::optional<Rival> Search::checked(const Candidate& candidate) const try {
  kernels::Kernel kernel = record().kernel;
  kernel.schedule = candidate.schedule;
  kernel.schedule.maths_lanes = record().kernel.schedule.maths_lanes;
  kernels::check(kernel);
  Rival rival{kernels::lower(std::move(kernel)), candidate.position};
  plan::Plan changed = plan_;
  install(changed, rival.record);
  plan::check(changed, graph_);
  return rival;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

std::optional<Rival> Search::winner_of(const Findings& findings) const {
  if (std::ranges::count(limits_.depths, findings.depth) == 0) return std::nullopt;
  const std::vector<Candidate> offered = candidates_for(record().kernel, plan_.target, findings.depth);
  if (findings.position >= offered.size()) return std::nullopt;
  std::optional<Rival> rival = checked(offered[findings.position]);
  return rival && fingerprint(rival->record) == findings.winner ? rival : std::nullopt;
}

std::optional<Rival> Search::load() {
  if (std::exchange(is_loaded_, true) || !entry_) return std::nullopt;
  findings_ = load_findings(*entry_);
  std::optional<Rival> winner = winner_of(findings_);
  if (findings_.depth != 0 && !winner) findings_ = {};  // Another release has found it.
  return winner;
}

void Search::recall() {
  if (const std::optional<Rival> winner = load()) install(plan_, winner->record);
  if (findings_.prefers_single_steps && site_.section == plan::Stride) prefer_single_steps();
  is_recalled_ = trials() > 0;
}

std::vector<Rival> Search::next(std::size_t count) {
  if (std::optional<Rival> winner = load()) {
    // It was not recalled, so it has to win again.
    findings_ = {.tried = std::move(findings_.tried)};
    return {std::move(*winner)};
  }
  if (is_finished()) return {};
  if (!order_) {
    std::vector<Candidate> all;
    for (const int depth : limits_.depths)
      std::ranges::copy(candidates_for(record().kernel, plan_.target, depth), std::back_inserter(all));
    order_.emplace(std::move(all));
  }
  std::vector<Rival> rivals;
  std::set<std::string> seen = findings_.tried;
  seen.insert(first_fingerprint_);
  // Bounded, in case that most are refused.
  for (std::size_t looks = 0; looks < 4 * limits_.trials && rivals.size() < count; ++looks) {
    if (trials() + rivals.size() >= limits_.trials) break;
    const std::optional<Candidate> candidate = order_->take(record().kernel.schedule);
    if (!candidate) break;
    std::optional<Rival> rival = checked(*candidate);
    if (rival && seen.insert(fingerprint(rival->record)).second) rivals.push_back(std::move(*rival));
  }
  return rivals;
}

void Search::note_tried(const std::vector<Rival>& rivals) {
  for (const Rival& rival : rivals) findings_.tried.insert(fingerprint(rival.record));
  findings_.is_finished = rivals.empty() || trials() >= limits_.trials;
}

void Search::adopt(const Rival& winner) {
  install(plan_, winner.record);
  findings_.depth = winner.record.kernel.schedule.steps;
  findings_.position = winner.position;
  findings_.winner = fingerprint(winner.record);
}

void Search::prefer_single_steps() {
  findings_.prefers_single_steps = findings_.is_finished = true;
  plan_.sections[plan::Stride].clear();
  plan_.stride_steps = 1;
  plan_.why_no_stride = "single steps were timed as faster";
}

void Search::remember() const {
  if (entry_) store_findings(*entry_, findings_);
}

std::string Search::describe() const {
  if (trials() == 0) return "";
  const std::string outcome = findings_.prefers_single_steps ? "single steps are faster"
                              : findings_.depth == 0         ? "none was faster"
                                                             : "it replaces " + first_description_;
  return fmt::format("Tuned kernel {} in {} trial{}{}{}: {}\n", kernel_, trials(), trials() == 1 ? "" : "s",
                     is_finished() ? "" : " so far", is_recalled_ ? ", remembered" : "", outcome);
}

}  // namespace pinion::engine
