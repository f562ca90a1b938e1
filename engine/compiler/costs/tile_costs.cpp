#include <algorithm>
#include <cmath>

#include "costs/gpu.hpp"
#include "costs/workload.hpp"
#include "stencil/tile_shape.hpp"

namespace pinion::compiler::gpu {
namespace {

using kernels::Schedule;

// The weights were fitted to rank about 1,600 timed tiles of nine models.
// In instructions.
constexpr double trade_cost = 2;
constexpr double wrapped_access_cost = 8;  ///< For each number, where a tile hangs over the grid's side.
constexpr double border_select_cost = 11;
constexpr double serial_discount = 0.4;
/// The warps that it takes to hide latency: a few, and many more for serial chains.
constexpr double latency_warps = 5.2;
constexpr double serial_latency_warps = 22;
/// The neighbours that the usual temporaries have room for.
constexpr std::int64_t small_window = 12;
/// A longer loop no longer fits the instruction cache.
constexpr double cached_instructions = 800;

class TileCosts {
 public:
  TileCosts(const kernels::Kernel& kernel, const plan::Target& target)
      : stencil_(kernel), work_(stencil_), target_(target) {}

  /// Tries every group and depth for work-items of `rows` by `columns` cells.
  void consider(int rows, int columns, const std::vector<int>& depths) {
    const std::int64_t cells = std::int64_t{rows} * columns;
    // Addresses and the like, and the rows that a step works on at once.
    const std::int64_t in_flight = std::min(cells, 8 * std::min<std::int64_t>(work_.live_words, 2));
    const std::int64_t temporaries = 24 + in_flight * (stencil_.kernel.uses_float64() ? 3 : 1) +
                                     std::max<std::int64_t>(0, work_.window_words - small_window);
    const std::int64_t registers = round_up(work_.live_words * cells + temporaries, 8);
    if (registers > most_registers(target_)) return;
    if (cells > 1 && cells * work_.length > most_tile_instructions) return;
    Schedule schedule{.scheme = kernels::Scheme::Tile,
                      .rows = rows,
                      .columns = columns,
                      .shuffles = target_.has_nvidia_extras};
    const kernels::Exchange exchange(stencil_, schedule);
    for (const auto& [group_rows, group_columns] :
         {std::pair{8, 32}, {4, 32}, {16, 16}, {8, 16}, {32, 8}, {8, 8}, {1, 32}, {32, 1}}) {
      schedule.group_rows = group_rows;
      schedule.group_columns = group_columns;
      const std::int64_t resident = fit_group(schedule, exchange, registers, target_);
      for (const int steps : depths) {
        schedule.steps = steps;
        if (resident > 0 && kernels::TileShape(stencil_, schedule).is_useful())
          found.push_back({schedule, seconds(schedule, exchange, resident)});
      }
    }
  }

  std::vector<Estimate> found;

 private:
  /// Of one work-item in one step.
  double instructions(const Schedule& schedule, const kernels::Exchange& exchange,
                      const kernels::TileShape& shape) const {
    const Shape& domain = stencil_.kernel.domain;
    const double edge_share =
        std::min(1.0, 2.0 / shape.count_along(domain, 0) + 2.0 / shape.count_along(domain, 2));
    const double cells = schedule.rows * schedule.columns;
    double count =
        cells * (work_.arithmetic - serial_discount * work_.serial_arithmetic) +
        border_select_cost * edge_share * work_.border_selects * (schedule.rows + schedule.columns);
    count += trade_cost * exchange.words;
    const double loop_length = cells * (work_.arithmetic + 0.4 * edge_share * work_.border_selects);
    return count * (1 + 0.25 * std::max(0.0, loop_length / cached_instructions - 1));
  }

  double seconds(const Schedule& schedule, const kernels::Exchange& exchange,
                 std::int64_t most_resident) const {
    const kernels::TileShape shape(stencil_, schedule);
    const Shape& domain = stencil_.kernel.domain;
    const double tiles_per_unit = static_cast<double>(shape.count(domain)) / target_.compute_units;
    const double resident = std::min<double>(most_resident, std::ceil(tiles_per_unit));
    const double waves = tiles_per_unit > resident ? tiles_per_unit / resident + 0.2 : 1;
    const double warps = resident * schedule.group_size() / 32;
    const double words_moved = work_.loaded_words + work_.stored_words;

    const bool has_slow_sides = stencil_.kernel.wraps(2) || !kernels::Register{{}, domain}.rows_align_to(4);
    const double side_share = has_slow_sides ? std::min(1.0, 2.0 / shape.count_along(domain, 2)) : 0;
    const double per_row = access_cost + wrapped_access_cost * side_share * schedule.columns;
    const double per_item =
        schedule.steps * instructions(schedule, exchange, shape) + per_row * words_moved * schedule.rows;
    const double latency =
        latency_warps + serial_latency_warps * work_.serial_arithmetic / std::max(1.0, work_.arithmetic);
    const double computing =
        waves * per_item * (warps + latency) / warps_issued_per_cycle / cycles_per_second;
    // Halos come from the cache, but the ends of a tile's rows waste parts of memory sectors.
    const double moving = 4 * words_moved * domain.count() * (1 + 8.0 / shape.useful[2]) /
                          (bytes_per_second * target_.compute_units);
    // The more groups share a unit, the better one's transfers hide behind another's arithmetic.
    const double overlap = 2.2 - 0.8 / resident;
    return overlapped({computing, moving}, overlap) + launch_seconds;
  }

  kernels::Stencil stencil_;
  Workload work_;
  const plan::Target& target_;
};

}  // namespace

std::vector<Estimate> tiles(const kernels::Kernel& kernel, const plan::Target& target,
                            const std::vector<int>& depths) {
  TileCosts costs(kernel, target);
  for (const int columns : {4, 2, 1}) {
    for (const int rows : {1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24}) costs.consider(rows, columns, depths);
  }
  // A thin grid has one row, or few: its halo lies along the row alone.
  if (kernel.domain[0] < 8) costs.consider(1, 16, depths);
  return std::move(costs.found);
}

}  // namespace pinion::compiler::gpu
