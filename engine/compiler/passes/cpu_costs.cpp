#include <algorithm>
#include <optional>

#include "lowering/rings.hpp"
#include "passes/cost_model.hpp"
#include "passes/workload.hpp"

namespace pinion::compiler {
namespace {

using kernels::Schedule;

// One core of a current server, under PoCL.
constexpr double vector_operation_seconds = 0.15e-9;
constexpr double ring_access_seconds = 0.25e-9;
constexpr double ring_row_seconds = 3e-9;     ///< To find a row in a ring.
constexpr double memory_row_seconds = 15e-9;  ///< To start on a new row in memory.
constexpr double memory_bytes_per_second = 15e9;
constexpr double cache_bytes_per_second = 60e9;
constexpr double launch_seconds = 15e-6;
constexpr double first_cache_bytes = 32 << 10;
/// Rings stay within the second-level cache: this much on any recent core, and half of it where the driver
/// reports it as its local memory.
constexpr std::int64_t safe_ring_bytes = 256 << 10;
/// Fields up to this size for each core stay in the caches between launches.
constexpr double cached_bytes = 2 << 20;

class StripCosts {
 public:
  StripCosts(const kernels::Kernel& kernel, const plan::Target& target)
      : stencil_(kernel), rings_(stencil_), work_(stencil_), target_(target), domain_(kernel.domain) {
    words_moved_ = 2 * work_.state_words + work_.field_words;
    is_cached_ = 4 * words_moved_ * domain_.count() <= cached_bytes * target.compute_units;
    ring_accesses_ = work_.state_words + work_.field_words;
    for (const auto& phase : rings_.phases) ring_accesses_ += phase.fetched.size() + phase.kept.size();
  }

  std::optional<Estimate> best(int steps) const {
    Schedule schedule{.scheme = kernels::Scheme::Strip,
                      .lanes = target_.vector_lanes,
                      .steps = steps,
                      .exceeds_cache = !is_cached_};
    std::optional<Estimate> best;
    for (std::int64_t widest = schedule.lanes; widest <= 4096; widest *= 2) {
      const std::int64_t across = divide_up(domain_[1], widest);
      schedule.columns = static_cast<int>(round_up(divide_up(domain_[1], across), schedule.lanes));
      // A driver adds a little of its own to a kernel's local memory.
      if (rings_.local_bytes(schedule) >
          std::max(std::min(safe_ring_bytes, target_.local_bytes - 1024), target_.local_bytes / 2))
        break;
      for (const std::int64_t strips_per_core : {1, 2, 3, 4, 6, 8, 16}) {
        const std::int64_t down = std::max<std::int64_t>(1, strips_per_core * target_.compute_units / across);
        schedule.rows = static_cast<int>(std::min<std::int64_t>(divide_up(domain_[0], down), 1 << 20));
        if (const double time = seconds(schedule); !best || time < best->seconds) best = {schedule, time};
      }
    }
    return best;
  }

 private:
  double seconds(const Schedule& schedule) const {
    const kernels::TileShape shape = strip_shape(stencil_, schedule);
    const double ring_bytes = rings_.local_bytes(schedule);
    const double per_vector =
        work_.arithmetic * vector_operation_seconds +
        ring_accesses_ * ring_access_seconds * (ring_bytes > first_cache_bytes ? 1.2 : 1);
    // The rows that a level computes narrow from the whole height to the useful one.
    const double rows = (shape.whole[0] + shape.useful[0]) / 2.0;
    const double computing =
        schedule.steps * rows *
        (per_vector * shape.whole[1] / schedule.lanes + ring_accesses_ * ring_row_seconds);
    const double moving = (rows * 4 * words_moved_ * shape.whole[1] + ring_bytes) /
                              (is_cached_ ? cache_bytes_per_second : memory_bytes_per_second) +
                          (is_cached_ ? 0 : rows * words_moved_ * memory_row_seconds);
    // Cores never run quite level, which costs a part of the last strip's time.
    const double rounds = divide_up(shape.count(domain_), target_.compute_units) + 0.15;
    return rounds * (computing + moving) + launch_seconds;
  }

  kernels::Stencil stencil_;
  kernels::Rings rings_;
  Workload work_;
  const plan::Target& target_;
  Shape domain_;
  double words_moved_ = 0;
  double ring_accesses_ = 0;
  bool is_cached_ = false;
};

std::vector<Estimate> best_strips(const kernels::Kernel& kernel, const plan::Target& target,
                                  const std::vector<int>& depths) {
  const StripCosts costs(kernel, target);
  std::vector<Estimate> estimates;
  for (const int steps : depths) {
    if (const auto estimate = costs.best(steps)) estimates.push_back(*estimate);
  }
  return estimates;
}

double map_seconds(const kernels::Kernel& kernel, const plan::Target& target) {
  const MapWorkload work(kernel);
  const double computing =
      work.points / target.vector_lanes *
      (work.arithmetic * vector_operation_seconds + 2 * work.loads * ring_access_seconds);
  const double moving =
      work.bytes /
      (work.bytes <= cached_bytes * target.compute_units ? cache_bytes_per_second : memory_bytes_per_second);
  return launch_seconds + (computing + moving) / target.compute_units;
}

}  // namespace

const CostModel cpu_costs{best_strips, map_seconds};

}  // namespace pinion::compiler
