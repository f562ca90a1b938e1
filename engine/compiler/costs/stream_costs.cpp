#include <algorithm>
#include <cmath>
#include <set>

#include "costs/gpu.hpp"
#include "costs/workload.hpp"
#include "stencil/stream_layout.hpp"
#include "stencil/tile_shape.hpp"

namespace pinion::compiler::gpu {
namespace {

using kernels::Schedule;
using kernels::StreamLayout;

constexpr int most_steps = 6;

// The weights were fitted to rank about 1,000 timed streams of seven models.

// Registers, beside those that hold layers.
constexpr double fresh_registers = 1.4;
constexpr double traded_registers = 0.3;
constexpr double spare_registers = 20;
/// A schedule may lack this many, as the estimate is rough and a few spills cost little.
constexpr double most_spilt = 16;

// In instructions.
constexpr double spill_cost = 8.3;
constexpr double serial_cost = 5.2;
constexpr double select_cost = 0.45;
constexpr double rim_select_cost = 0.6;
constexpr double move_cost = 1.3;
constexpr double trade_cost = 0.35;
constexpr double vector_cost = 2.8;
constexpr double wrapped_word_cost = 28;  ///< Where the ends of a row meet within a vector.
constexpr double loop_cost = 7.1;
constexpr double barrier_cost = 13;
/// Each further length of the instruction cache slows a loop by a share.
constexpr double cached_instructions = 1000;
constexpr double uncached_share = 0.058;

// Beside a traded word's one cycle.
constexpr double own_word_cycles = 0.48;
constexpr double neighbour_word_cycles = 1.4;
constexpr double memory_cycles = 1300;
/// The warps that it takes to hide latency.
constexpr double issue_warps = 1.7;
constexpr double trade_warps = 2.2;

// Memory: the shares of halos and neighbours that miss the cache, and what the ends of a tile's rows waste.
constexpr double halo_share = 0.049;
constexpr double neighbour_share = 0.018;
constexpr double wasted_columns = 4.3;
constexpr double split_columns = 22;

/// See `overlapped`.
constexpr double inner_overlap = 3.1;
constexpr double outer_overlap = 3.5;
/// For rows that straddle warps.
constexpr double ragged_share = 0.057;
/// With no barrier to hold them, a driver moves the loads of a short turn to its end.
constexpr double late_load_share = 0.15;

/// What one work-item does for one layer, in words and instructions.
struct Layer {
  double held = 0;  ///< From one layer to the next.
  double own_loads = 0;
  double neighbour_loads = 0;
  double fresh = 0;  ///< The most that one phase keeps.
  double stores = 0;
  double barriers = 0;
  double trade_instructions = 0;
  double trade_words = 0;

  double loads() const { return own_loads + neighbour_loads; }
  double registers(const Schedule& schedule) const {
    // A turn's layers are asked for while the last turn's are in use. A single one is soon used up.
    const double layers_loaded = schedule.unrolled == 1 ? 1.5 : 2 * schedule.unrolled;
    return held + layers_loaded * loads() + fresh_registers * fresh +
           traded_registers * trade_words / std::max(1.0, barriers) + spare_registers;
  }
};

class StreamCosts {
 public:
  StreamCosts(const kernels::Kernel& kernel, const plan::Target& target, int steps,
              std::vector<Estimate>& found)
      : chain_(kernel, steps),
        work_(chain_.stencil),
        one_step_(kernels::Stencil(kernel)),
        domain_(kernel.domain),
        target_(target),
        steps_(steps),
        found_(found) {}

  void consider_blocks() {
    for (const bool loads_neighbours : {false, true}) {
      for (const int columns : {4, 2, 1}) {
        for (const int unrolled : {1, 2, 3}) {
          Schedule schedule{.scheme = kernels::Scheme::Stream,
                            .columns = columns,
                            .steps = steps_,
                            .loads_neighbours = loads_neighbours,
                            .unrolled = unrolled};
          for (const int rows : {1, 2, 3, 4, 5, 6, 8}) {
            schedule.rows = rows;
            if (!consider_block(schedule)) break;
          }
        }
      }
    }
  }

 private:
  /// False if the block is too large.
  bool consider_block(Schedule schedule) {
    if (one_step_.length * steps_ * schedule.rows * schedule.columns * schedule.unrolled >
        most_tile_instructions)
      return false;
    for (const int phases : {64, 2}) {
      schedule.phases_per_trade = phases;
      const StreamLayout layout(chain_, schedule);
      Layer layer = layer_of(layout, schedule);
      if (layer.registers(schedule) - most_spilt > most_registers(target_)) return false;
      for (const bool shuffles : {true, false}) {
        if (shuffles && !target_.has_nvidia_extras) continue;
        schedule.shuffles = shuffles;
        const kernels::Exchange exchange(chain_.kernel.body, schedule, layout.wanted);
        layer.barriers =
            std::ranges::count_if(exchange.rounds, [](const auto& round) { return !round.slots.empty(); });
        layer.trade_instructions = exchange.instructions;
        layer.trade_words = exchange.words;
        consider_groups(schedule, exchange, layer, layout.words());
      }
      if (chain_.lags.phases.size() <= 3) break;
    }
    return true;
  }

  Layer layer_of(const StreamLayout& layout, const Schedule& schedule) const {
    Layer layer{.stores = 1.0 * schedule.rows * schedule.columns * one_step_.stored_words};
    std::vector<double> fresh(chain_.lags.phases.size());
    for (const auto& [newest, depth] : layout.queues) {
      const double words = ir::size_of(chain_.kernel.body[newest.value].type) / 4.0 * block_lanes(schedule);
      layer.held += words * (depth - 1);
      if (chain_.lags.is_given(newest.value)) {
        (is_in_block(newest, schedule) ? layer.own_loads : layer.neighbour_loads) += words;
      } else {
        fresh[chain_.stencil.phase(newest.value)] += words;
      }
    }
    layer.fresh = std::ranges::max(fresh);
    return layer;
  }

  /// In work-items. Shuffles need a row within one warp. Without them any width will do, so it is fitted to
  /// the grid.
  std::set<std::int64_t> widths(const Schedule& schedule) const {
    if (schedule.shuffles) return {8, 16, 32};
    const std::int64_t halos = kernels::TileShape(chain_.stencil, schedule).halos(2);
    std::set<std::int64_t> widths;
    for (const std::int64_t about : {12, 18, 26, 36, 68}) {
      const std::int64_t across =
          divide_up(domain_[2], std::max<std::int64_t>(1, about * schedule.columns - halos));
      widths.insert(divide_up(divide_up(domain_[2], across) + halos, schedule.columns));
    }
    return widths;
  }

  void consider_groups(Schedule schedule, const kernels::Exchange& exchange, const Layer& layer,
                       std::int64_t words) {
    for (const std::int64_t width : widths(schedule)) {
      for (const int size : {128, 256, 384, 512, 640}) {
        schedule.group_columns = static_cast<int>(width);
        schedule.group_rows = static_cast<int>(size / width);
        schedule.layers = 1;
        kernels::TileShape shape(chain_.stencil, schedule);
        if (!shape.is_useful() || words * schedule.group_size() > kernels::max_tile_numbers) continue;
        const std::int64_t resident =
            fit_group(schedule, exchange, std::lround(layer.registers(schedule) - most_spilt), target_);
        if (resident == 0) continue;
        // Only the best length is offered, as it follows from how the groups fill the device.
        const std::int64_t tiles = shape.count_along(domain_, 1) * shape.count_along(domain_, 2);
        std::optional<Estimate> best;
        for (const std::int64_t waves : {1, 2, 3, 4, 6}) {
          const std::int64_t parts =
              std::max<std::int64_t>(1, waves * resident * target_.compute_units / tiles);
          schedule.layers = static_cast<int>(std::min<std::int64_t>(divide_up(domain_[0], parts), 1 << 20));
          shape.whole[0] += schedule.layers - std::exchange(shape.useful[0], schedule.layers);
          const double time = seconds(schedule, shape, layer, resident);
          if (!best || time < best->seconds) best = {schedule, time};
        }
        found_.push_back(*best);
      }
    }
  }

  /// Of one work-item for one layer. `spilt`: the registers that it lacks.
  double instructions(const Schedule& schedule, const Layer& layer, double spilt) const {
    const double cells = schedule.rows * schedule.columns;
    const int lanes = block_lanes(schedule);
    const double rim = 1.0 / schedule.rows + 1.0 / schedule.columns;
    const bool has_wrapped_vectors = chain_.kernel.wraps(2) && domain_[2] % lanes != 0;
    const double count = cells * (work_.arithmetic + serial_cost * work_.serial_arithmetic +
                                  (select_cost + rim_select_cost * rim) * work_.border_selects) +
                         move_cost * layer.held / schedule.unrolled + trade_cost * layer.trade_instructions +
                         vector_cost * (layer.loads() + layer.stores) / lanes +
                         (has_wrapped_vectors ? wrapped_word_cost * layer.loads() : 0) + loop_cost +
                         barrier_cost * layer.barriers * (schedule.double_buffered ? 1 : 2) +
                         spill_cost * spilt;
    return count * (1 + uncached_share * std::max(0.0, count * schedule.unrolled / cached_instructions - 1));
  }

  /// Of the seams between tiles, those where two groups write to one sector of memory.
  double split_share(const kernels::TileShape& shape) const {
    const std::int64_t sector = kernels::sector_floats / (chain_.kernel.uses_float64() ? 2 : 1);
    int split = 0;
    for (int seam = 1; seam <= sector; ++seam)
      split += (shape.origin(2) + shape.halo_before[2] + seam * shape.useful[2]) % sector != 0 ? 1 : 0;
    return 1.0 * split / sector;
  }

  double seconds(const Schedule& schedule, const kernels::TileShape& shape, const Layer& layer,
                 std::int64_t most_resident) const {
    const std::int64_t per_unit = divide_up(shape.count(domain_), target_.compute_units);
    const double waves = divide_up(per_unit, most_resident);
    const double warps = per_unit / waves * divide_up(schedule.group_size(), 32);
    const double layers = shape.whole[0] + 1.5 * schedule.unrolled;
    const double spilt =
        schedule.registers == 0 ? 0 : std::max(0.0, layer.registers(schedule) - schedule.registers);
    const double issuing =
        instructions(schedule, layer, spilt) * (warps + issue_warps) / warps_issued_per_cycle;
    const double trading = (layer.trade_words + own_word_cycles * (layer.own_loads + layer.stores) +
                            neighbour_word_cycles * layer.neighbour_loads) *
                           (warps + trade_warps);
    const double computing =
        waves * layers * overlapped({issuing, trading, memory_cycles / schedule.unrolled}, inner_overlap) /
        cycles_per_second;

    // Most halos come from the cache.
    const double halos = 1.0 * shape.whole[1] * shape.whole[2] / (shape.useful[1] * shape.useful[2]) - 1;
    const double loaded =
        one_step_.loaded_words * layers / shape.useful[0] *
        (1 + halo_share * halos + neighbour_share * layer.neighbour_loads / std::max(1.0, layer.own_loads));
    const double stored = one_step_.stored_words * (1 + split_columns * split_share(shape) / shape.useful[2]);
    const double moving = 4 * (loaded + stored) * domain_.count() * (1 + wasted_columns / shape.useful[2]) /
                          (bytes_per_second * target_.compute_units);
    const double slowing = 1 + (schedule.shuffles ? 0 : ragged_share) +
                           (layer.barriers == 0 && schedule.unrolled == 1 ? late_load_share : 0);
    return overlapped({computing, moving}, outer_overlap) * slowing + launch_seconds;
  }

  kernels::Chain chain_;
  Workload work_;
  Workload one_step_;
  Shape domain_;
  const plan::Target& target_;
  int steps_;
  std::vector<Estimate>& found_;
};

}  // namespace

std::vector<Estimate> streams(const kernels::Kernel& kernel, const plan::Target& target,
                              const std::vector<int>& depths) {
  std::vector<Estimate> found;
  for (const int steps : depths) {
    if (steps > most_steps || steps * std::ssize(kernel.body.code) > most_tile_instructions) break;
    const std::size_t before = found.size();
    StreamCosts(kernel, target, steps, found).consider_blocks();
    if (found.size() == before) break;
  }
  return found;
}

}  // namespace pinion::compiler::gpu
