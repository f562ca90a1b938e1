#include <algorithm>
#include <set>

#include "costs/cost_model.hpp"
#include "costs/workload.hpp"
#include "stencil/rings.hpp"

namespace pinion::compiler {
namespace {

using kernels::Schedule;

// One core of a current server, under PoCL.
constexpr double vector_operation_seconds = 0.15e-9;
constexpr double ring_access_seconds = 0.25e-9;
constexpr double ring_layer_seconds = 2.5e-9;  ///< To find a layer in a ring.
constexpr double row_seconds = 3e-9;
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
    words_moved_ = work_.loaded_words + work_.stored_words;
    is_cached_ = 4 * words_moved_ * domain_.count() <= cached_bytes * target.compute_units;
    ring_accesses_ = work_.loaded_words;
    for (const auto& phase : rings_.lags.phases) ring_accesses_ += phase.fetched.size() + phase.kept.size();
  }

  void consider(int steps, std::vector<Estimate>& found) const {
    Schedule schedule{.scheme = kernels::Scheme::Strip,
                      .lanes = target_.vector_lanes,
                      .steps = steps,
                      .exceeds_cache = !is_cached_};
    // A driver adds a little of its own to a kernel's local memory.
    const std::int64_t most_bytes =
        std::max(std::min(safe_ring_bytes, target_.local_bytes - 1024), target_.local_bytes / 2);
    for (const std::int64_t columns : even_parts(2, schedule.lanes, 4096)) {
      for (const std::int64_t rows : even_parts(1, 1, 256)) {
        schedule.columns = static_cast<int>(columns);
        schedule.rows = static_cast<int>(rows);
        const kernels::TileShape shape(stencil_, schedule);
        const std::int64_t ring_bytes = rings_.layout(schedule, shape).bytes;
        if (ring_bytes > most_bytes) continue;
        const std::int64_t tiles = shape.count_along(domain_, 1) * shape.count_along(domain_, 2);
        std::set<std::int64_t> lengths;
        for (const std::int64_t strips_per_core : {1, 2, 3, 4, 6, 8, 16}) {
          const std::int64_t parts =
              std::max<std::int64_t>(1, strips_per_core * target_.compute_units / tiles);
          lengths.insert(std::min<std::int64_t>(divide_up(domain_[0], parts), 1 << 20));
        }
        for (const std::int64_t layers : lengths) {
          schedule.layers = static_cast<int>(layers);
          found.push_back({schedule, seconds(schedule, ring_bytes)});
        }
      }
    }
  }

 private:
  /// Lengths that cut an axis into equal parts.
  std::set<std::int64_t> even_parts(std::size_t axis, std::int64_t multiple, std::int64_t longest) const {
    std::set<std::int64_t> lengths;
    for (std::int64_t power = multiple; power <= longest; power *= 2) {
      for (const std::int64_t most : {power, axis == 1 ? power * 3 / 2 : power})
        lengths.insert(round_up(divide_up(domain_[axis], divide_up(domain_[axis], most)), multiple));
    }
    return lengths;
  }

  double seconds(const Schedule& schedule, double ring_bytes) const {
    const kernels::TileShape shape(stencil_, schedule);
    const double per_vector =
        work_.arithmetic * vector_operation_seconds +
        ring_accesses_ * ring_access_seconds * (ring_bytes > first_cache_bytes ? 1.2 : 1);
    // What a level computes narrows from the whole to the useful part.
    const auto mean = [&](std::size_t axis) { return (shape.whole[axis] + shape.useful[axis]) / 2.0; };
    const double computing = schedule.steps * mean(0) *
                             (mean(1) * (per_vector * shape.whole[2] / schedule.lanes + row_seconds) +
                              ring_accesses_ * ring_layer_seconds);
    const double rows = mean(0) * mean(1);
    const double moving = (rows * 4 * words_moved_ * shape.whole[2] + ring_bytes) /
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

std::vector<Estimate> strips(const kernels::Kernel& kernel, const plan::Target& target,
                             const std::vector<int>& depths) {
  const StripCosts costs(kernel, target);
  std::vector<Estimate> found;
  for (const int steps : depths) costs.consider(steps, found);
  return found;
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

const CostModel cpu_costs{strips, map_seconds};

}  // namespace pinion::compiler
