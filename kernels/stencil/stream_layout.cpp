#include "stencil/stream_layout.hpp"

#include <algorithm>
#include <map>

#include "ir/builder.hpp"
#include "stencil/tile_shape.hpp"

namespace pinion::kernels {
namespace {

Kernel chained(const Kernel& one_step, int steps) {
  if (steps == 1) return one_step;
  Kernel kernel = one_step;
  kernel.stores.clear();
  ir::Builder builder(kernel.domain);
  const auto load = [&](std::uint32_t input, ir::Scalar type, const ir::Values& at) {
    return builder.load(input, type, at);
  };
  ir::Values states = builder.splice(one_step.body, builder.axes(0, stencil_axes), load);
  ir::Values results;
  for (int step = 1; step < steps; ++step) {
    states = builder.splice(one_step.body, builder.axes(0, stencil_axes), load, states);
    results.insert(results.end(), states.begin(), states.end());
    kernel.stores.insert(kernel.stores.end(), one_step.stores.begin(), one_step.stores.end());
  }
  kernel.body = builder.finish(results);
  return kernel;
}

}  // namespace

Chain::Chain(const Kernel& one_step, int steps)
    : stores_per_step(one_step.stores.size()),
      kernel(chained(one_step, steps)),
      stencil(kernel),
      lags(stencil, Scheme::Stream) {}

std::optional<std::int64_t> Chain::steps_for(std::size_t store) const {
  if (kernel.stores.size() == stores_per_step) return std::nullopt;
  return 2 + store / stores_per_step;
}

StreamLayout::StreamLayout(const Chain& chain, const Schedule& schedule)
    : wanted(1), chain_(chain), schedule_(schedule) {
  const int lanes = block_lanes(schedule);
  std::map<Cell, std::set<std::int64_t>> lags_of_vectors;
  for (const Lags::Phase& phase : chain.lags.phases) {
    std::set<Cell> from_others;
    for (const ir::Value fetched : phase.fetched) {
      for (int k = 0; k < schedule.rows * schedule.columns; ++k) {
        Cell cell = source_of(phase, fetched, k / schedule.columns, k % schedule.columns);
        if (!holds(cell)) {
          from_others.insert(cell);
          cell = {cell.value, modulo(cell.row, schedule.rows), modulo(cell.column, schedule.columns),
                  cell.lag};
        }
        lags_of_vectors[{cell.value, cell.row, cell.column - modulo(cell.column, lanes)}].insert(cell.lag);
      }
    }
    add_round(round_of.size(), from_others);
  }
  for (const auto& [vector, lags] : lags_of_vectors) add_queues(vector, lags);
}

Cell StreamLayout::source_of(const Lags::Phase& phase, ir::Value fetched, std::int64_t row,
                             std::int64_t column) const {
  const auto [value, away] = chain_.lags.fetch(fetched);
  return {value, row + away[1], column + away[2], phase.lag - away[0]};
}

bool StreamLayout::holds(const Cell& cell) const {
  return is_in_block(cell, schedule_) || (schedule_.loads_neighbours && chain_.lags.is_given(cell.value));
}

void StreamLayout::add_round(std::size_t phase, const std::set<Cell>& cells) {
  const auto is_ready = [&](const Cell& cell) {
    return chain_.lags.is_given(cell.value) || cell.lag > chain_.lags.own_lag(cell.value) ||
           std::cmp_less(chain_.stencil.phase(cell.value), round_start_);
  };
  if (!cells.empty() &&
      (phases_in_round_ == schedule_.phases_per_trade || !std::ranges::all_of(cells, is_ready))) {
    wanted.emplace_back();
    round_start_ = phase;
    phases_in_round_ = 0;
  }
  phases_in_round_ += cells.empty() ? 0 : 1;
  wanted.back().insert(cells.begin(), cells.end());
  round_of.push_back(wanted.size() - 1);
}

void StreamLayout::add_queues(Cell vector, const std::set<std::int64_t>& lags) {
  if (!chain_.lags.is_given(vector.value)) {
    vector.lag = chain_.lags.own_lag(vector.value);
    queues.push_back({vector, *lags.rbegin() - vector.lag + 1});
    return;
  }
  // Across a wide gap between two uses, loading a plane again takes fewer registers than holding it.
  std::optional<std::int64_t> previous;
  for (const std::int64_t lag : lags) {
    if (!previous || lag - *previous > 2 * std::int64_t{schedule_.unrolled}) {
      vector.lag = lag;
      queues.push_back({vector});
    }
    queues.back().depth = lag - vector.lag + 1;
    previous = lag;
  }
}

std::int64_t StreamLayout::words() const {
  std::int64_t bytes = 0;
  for (const auto& [newest, depth] : queues) {
    bytes += (depth + (chain_.lags.is_given(newest.value) ? 2 * schedule_.unrolled - 1 : 0)) *
             ir::size_of(chain_.kernel.body[newest.value].type);
  }
  return bytes / 4 * block_lanes(schedule_);
}

}  // namespace pinion::kernels
