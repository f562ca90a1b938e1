#include "tuning/candidates.hpp"

#include <algorithm>
#include <cmath>

namespace pinion::engine {
namespace {

using kernels::Schedule;

constexpr std::size_t families_first = 12;

/// In doublings.
double distance(const Schedule& a, const Schedule& b) {
  const auto apart = [](double x, double y) { return std::abs(std::log2(x / y)); };
  return apart(a.steps, b.steps) + apart(a.rows, b.rows) + apart(a.columns, b.columns) +
         (a.scheme != b.scheme ? 1 : 0) + (a.loads_neighbours != b.loads_neighbours ? 1 : 0);
}

}  // namespace

std::vector<Candidate> candidates_for(const kernels::Kernel& kernel, const plan::Target& target, int depth) {
  std::vector<Candidate> candidates;
  for (const compiler::Estimate& estimate : compiler::costs_for(target).stencils(kernel, target, {depth}))
    candidates.push_back({estimate, candidates.size()});
  return candidates;
}

CandidateOrder::CandidateOrder(std::vector<Candidate> candidates) : left_(std::move(candidates)) {}

CandidateOrder::Family CandidateOrder::family_of(const Schedule& schedule) {
  return {schedule.scheme, schedule.steps, schedule.rows, schedule.columns, schedule.loads_neighbours};
}

double CandidateOrder::rank(const Candidate& candidate, const Schedule& best) const {
  const Schedule& schedule = candidate.schedule;
  const bool explores = taken_.size() < families_first;
  double rank = std::log2(candidate.seconds_per_step()) + (explores ? 0 : distance(schedule, best) / 2);
  // Each trial of a relative counts against it, and that of a likely twin the more.
  for (auto [relative, end] = taken_.equal_range(family_of(schedule)); relative != end; ++relative)
    rank += explores ? 100 : relative->second.group_size() == schedule.group_size() ? 0.3 : 0.1;
  return rank;
}

std::optional<Candidate> CandidateOrder::take(const Schedule& best) {
  if (left_.empty()) return std::nullopt;
  std::vector<double> ranks;
  for (const Candidate& candidate : left_) ranks.push_back(rank(candidate, best));
  const auto next = left_.begin() + (std::ranges::min_element(ranks) - ranks.begin());
  const Candidate candidate = *next;
  left_.erase(next);
  taken_.emplace(family_of(candidate.schedule), candidate.schedule);
  return candidate;
}

}  // namespace pinion::engine
