#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "lowering/stencil.hpp"

namespace pinion::kernels {

/// A value at one of a work-item's cells, counted from its first. The cell may be another work-item's.
struct Cell {
  ir::Value value;
  std::int64_t row;
  std::int64_t column;

  auto operator<=>(const Cell&) const = default;
};

/// What the work-items of a tile hand to each other, and where in local memory. It depends on the schedule's
/// cells per work-item and its use of shuffles, and not on the group.
class Exchange {
 public:
  Exchange(const Stencil& stencil, const Schedule& schedule);

  struct Owner {
    Cell cell;             ///< As its owner counts it.
    std::int64_t rows;     ///< Work-items away.
    std::int64_t columns;  ///< Work-items away.
  };
  Owner owner_of(const Cell& cell) const;
  bool is_shuffled(const Owner& owner) const { return shuffles_ && owner.rows == 0; }

  struct Phase {
    /// The own cells written before the phase. Slots are counted for each type; each holds one number a
    /// work-item.
    std::map<Cell, std::int64_t> slots;
    std::int64_t reads = 0;
    std::int64_t shuffles = 0;
  };
  std::vector<Phase> phases;

  /// The numbers at each end of an area, which work-items at the rim of the tile read and never use.
  std::int64_t margin(const Schedule& schedule) const {
    return farthest_rows_ * schedule.group_columns + farthest_columns_;
  }
  /// For each type that is traded, the numbers in one area.
  std::map<ir::Scalar, std::int64_t> area_sizes(const Schedule& schedule) const;
  std::int64_t local_bytes(const Schedule& schedule) const;

 private:
  std::int64_t rows_;
  std::int64_t columns_;
  bool shuffles_;
  std::int64_t farthest_rows_ = 0;
  std::int64_t farthest_columns_ = 0;
  std::map<ir::Scalar, std::int64_t> most_slots_;
};

}  // namespace pinion::kernels
