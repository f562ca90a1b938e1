#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "stencil/exchange.hpp"
#include "stencil/lags.hpp"

namespace pinion::kernels {

/// Several steps of a stencil as one body. A launch may ask for fewer, so the results of each step from the
/// second on are among its stores.
struct Chain {
  Chain(const Kernel& one_step, int steps);
  Chain(const Chain&) = delete;

  /// The count of steps for which the store is made, if there is a choice.
  std::optional<std::int64_t> steps_for(std::size_t store) const;

  std::size_t stores_per_step;
  Kernel kernel;
  Stencil stencil;
  Lags lags;
};

/// What a Stream's work-item holds in registers, and what it trades. It does not depend on the group.
class StreamLayout {
 public:
  StreamLayout(const Chain& chain, const Schedule& schedule);

  /// One vector of the block in consecutive layers. They move on by one with each layer.
  struct Queue {
    Cell newest;  ///< Its first cell.
    std::int64_t depth = 1;
  };
  std::vector<Queue> queues;
  /// The cells that each round of trades brings, and the round in which each phase runs.
  std::vector<std::set<Cell>> wanted;
  std::vector<std::size_t> round_of;

  /// What a phase takes for a value that it fetches at one of the block's cells.
  Cell source_of(const Lags::Phase& phase, ir::Value fetched, std::int64_t row, std::int64_t column) const;
  /// Whether the cell is in one of this work-item's queues.
  bool holds(const Cell& cell) const;
  /// The words in all queues, and on their way to them.
  std::int64_t words() const;

 private:
  void add_round(std::size_t phase, const std::set<Cell>& cells);
  void add_queues(Cell vector, const std::set<std::int64_t>& lags);

  const Chain& chain_;
  Schedule schedule_;
  std::size_t round_start_ = 0;
  int phases_in_round_ = 0;
};

}  // namespace pinion::kernels
