#include <cmath>
#include <set>

#include "costs/gpu.hpp"
#include "costs/workload.hpp"
#include "stencil/stream_layout.hpp"
#include "stencil/tile_shape.hpp"

std::vector<std::vector<double>>* g_features;  // TEMP

namespace pinion::compiler::gpu {
namespace {

using kernels::Schedule;
using kernels::StreamLayout;

constexpr int most_steps = 8;

/// What one work-item does for one layer.
struct Turn {
  double registers = 0;
  double moves = 0;
  double early_loads = 0;
  double late_loads = 0;
  double arithmetic = 0;
  double selects = 0;
  double rounds = 0;
};

class StreamCosts {
 public:
  StreamCosts(const kernels::Kernel& kernel, const plan::Target& target, int steps, std::vector<Estimate>& found)
      : chain_(kernel, steps),
        work_(chain_.stencil),
        one_step_(kernels::Stencil(kernel)),
        domain_(kernel.domain),
        target_(target),
        steps_(steps),
        found_(found) {}

  void consider_blocks() {
    const bool is_flat = domain_[1] == 1;
    for (const bool loads_neighbours : {false, true}) {
      for (const int columns : is_flat ? std::vector{8, 4, 2} : std::vector{4, 2, 1}) {
        for (const int rows : is_flat ? std::vector{1} : std::vector{1, 2, 3, 4, 5, 6, 8}) {
          consider_block({.scheme = kernels::Scheme::Stream, .rows = rows, .columns = columns, .steps = steps_, .loads_neighbours = loads_neighbours, .lead = 2});
          if (!consider_block({.scheme = kernels::Scheme::Stream,
                               .rows = rows,
                               .columns = columns,
                               .steps = steps_,
                               .loads_neighbours = loads_neighbours}))
            break;
        }
      }
    }
  }

 private:
  std::int64_t length(const Schedule& schedule) const {
    return std::int64_t{schedule.rows} * schedule.columns * schedule.unrolled * one_step_.length * steps_;
  }

  /// False if the block is too large.
  bool consider_block(Schedule schedule) {
    if (length(schedule) > most_tile_instructions) return false;
    for (const int phases : {1, 2, 64}) {
      schedule.phases_per_trade = phases;
      const StreamLayout layout(chain_, schedule);
      Turn turn = turn_of(layout, schedule);
      if (turn.registers > most_registers(target_)) return false;
      for (const bool shuffles : {true, false}) {
        if (shuffles && !target_.has_nvidia_extras) continue;
        schedule.shuffles = shuffles;
        const kernels::Exchange exchange(chain_.kernel.body, schedule, layout.wanted);
        turn.rounds = std::ranges::count_if(exchange.rounds, [](const auto& round) { return !round.slots.empty(); });
        consider_groups(schedule, exchange, turn);
      }
      if (layout.wanted.size() == 1 || domain_[1] == 1) break;
    }
    return true;
  }

  mutable std::vector<double> fresh_;
  Turn turn_of(const StreamLayout& layout, const Schedule& schedule) const {
    Turn turn;
    const double cells = schedule.rows * schedule.columns;
    std::vector<double> fresh(chain_.lags.phases.size());
    for (const auto& [newest, depth] : layout.queues) {
      const double words = ir::size_of(chain_.kernel.body[newest.value].type) / 4.0 * block_lanes(schedule);
      turn.moves += words * (depth - 1);
      if (chain_.lags.is_given(newest.value)) {
        (is_in_block(newest, schedule) ? turn.early_loads : turn.late_loads) += words;
      } else {
        fresh[chain_.stencil.phase(newest.value)] += words;
      }
    }
    turn.registers = turn.moves + turn.early_loads + turn.late_loads / 2 + std::ranges::max(fresh) / 2 + 24;
    fresh_ = fresh;
    turn.arithmetic = cells * work_.arithmetic;
    turn.selects = cells * work_.border_selects;
    return turn;
  }

  /// Widths in work-items. Without shuffles any will do, so some are fitted to the grid.
  std::set<std::int64_t> widths(Schedule schedule) const {
    if (schedule.shuffles) return domain_[1] == 1 ? std::set<std::int64_t>{32} : std::set<std::int64_t>{8, 16, 32};
    const std::int64_t halos = kernels::TileShape(chain_.stencil, schedule).halos(2);
    std::set<std::int64_t> widths;
    for (const std::int64_t about : domain_[1] == 1 ? std::vector{64, 128, 256} : std::vector{12, 18, 26, 36, 68}) {
      const std::int64_t across = divide_up(domain_[2], std::max<std::int64_t>(1, about * schedule.columns - halos));
      const std::int64_t width = divide_up(divide_up(domain_[2], across) + halos, schedule.columns);
      widths.insert(domain_[1] == 1 ? round_up(width, 32) : width);
    }
    return widths;
  }

  void consider_groups(Schedule schedule, const kernels::Exchange& exchange, const Turn& turn) {
    for (const std::int64_t width : widths(schedule)) {
      for (const int size : domain_[1] == 1 ? std::vector<int>{static_cast<int>(width)}
                                            : std::vector{128, 256, 384, 512, 640, 1024}) {
        schedule.group_columns = static_cast<int>(width);
        schedule.group_rows = static_cast<int>(size / width);
        if (schedule.group_rows == 0) continue;
        const std::int64_t resident = fit_group(schedule, exchange, static_cast<std::int64_t>(turn.registers), target_);
        const kernels::TileShape shape(chain_.stencil, schedule);
        if (resident == 0 || !shape.is_useful() ||
            (turn.moves + turn.registers) * schedule.group_size() > 2 * kernels::max_tile_numbers)
          continue;
        const std::int64_t tiles = shape.count_along(domain_, 1) * shape.count_along(domain_, 2);
        std::set<std::int64_t> lengths;
        for (const std::int64_t waves : {1, 2, 3, 4, 6}) {
          const std::int64_t parts = std::max<std::int64_t>(1, waves * resident * target_.compute_units / tiles);
          lengths.insert(std::min<std::int64_t>(divide_up(domain_[0], parts), 1 << 20));
        }
        for (const std::int64_t layers : lengths) {
          schedule.layers = static_cast<int>(layers);
          for (const int unrolled : {1, 3, 4}) {
            schedule.unrolled = unrolled;
            if (length(schedule) <= most_tile_instructions)
              found_.push_back({schedule, seconds(schedule, exchange, turn, resident)});
          }
        }
        schedule.unrolled = 1;
      }
    }
  }

  double seconds(const Schedule& schedule, const kernels::Exchange& exchange, const Turn& turn,
                 std::int64_t most_resident) const {
    const kernels::TileShape shape(chain_.stencil, schedule);
    const double per_unit = static_cast<double>(shape.count(domain_)) / target_.compute_units;
    const double resident = std::min<double>(most_resident, std::ceil(per_unit));
    const double waves = std::ceil(per_unit / resident);
    const double warps = resident * divide_up(schedule.group_size(), 32);
    const double turns = shape.whole[0] + 2;
    const double lanes = block_lanes(schedule);
    const double stores = schedule.rows * schedule.columns * one_step_.stored_words;
    const double issued = turn.arithmetic + 0.6 * turn.selects + turn.moves / schedule.unrolled + exchange.instructions +
                          3 * (turn.early_loads + turn.late_loads + stores) / lanes + 20 + 10 * turn.rounds;
    const double words = exchange.words + turn.early_loads + turn.late_loads + stores;
    const double computing = waves * turns * std::max(issued / 4, words) * (warps + 4) / cycles_per_second;
    const double bytes = 4.0 * domain_.count() * (one_step_.loaded_words * turns / shape.useful[0] + one_step_.stored_words);
    const double moving = bytes / (bytes_per_second * target_.compute_units);
    if (g_features) {
      g_features->push_back({turn.registers, turn.moves, turn.early_loads, turn.late_loads, turn.arithmetic, turn.selects, turn.rounds,
        double(exchange.instructions), double(exchange.words), stores, double(most_resident), double(shape.count(domain_)), turns,
        double(shape.useful[0]), double(shape.useful[1]), double(shape.useful[2]), double(shape.whole[1]), double(shape.whole[2]),
        double(one_step_.loaded_words), double(one_step_.stored_words), double(domain_.count()), work_.serial_arithmetic / std::max(1.0, work_.arithmetic), double(length(schedule)), std::ranges::max(fresh_)});
    }
    return std::cbrt(std::pow(computing, 3) + std::pow(moving, 3)) + launch_seconds;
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
