#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "costs/cost_model.hpp"

namespace pinion::engine {

/// A schedule, and where the cost model lists it among those of its depth.
struct Candidate : compiler::Estimate {
  std::size_t position = 0;
};

std::vector<Candidate> candidates_for(const kernels::Kernel& kernel, const plan::Target& target, int depth);

/// The order in which schedules are tried: the best estimates of some families, then the neighbours of
/// whichever has measured best. By the estimate alone, near-twins would take every trial.
class CandidateOrder {
 public:
  explicit CandidateOrder(std::vector<Candidate> candidates);

  /// Gives each one once.
  std::optional<Candidate> take(const kernels::Schedule& best);

 private:
  using Family = std::tuple<kernels::Scheme, int, int, int, bool>;
  static Family family_of(const kernels::Schedule& schedule);
  /// The lower, the sooner.
  double rank(const Candidate& candidate, const kernels::Schedule& best) const;

  std::vector<Candidate> left_;
  std::multimap<Family, kernels::Schedule> taken_;
};

}  // namespace pinion::engine
