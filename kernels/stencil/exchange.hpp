#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "stencil/stencil.hpp"

namespace pinion::kernels {

/// A value at one of a work-item's cells, counted from its first. The cell may be another work-item's.
struct Cell {
  ir::Value value = 0;
  std::int64_t row = 0;
  std::int64_t column = 0;
  /// In a Stream, the layers by which it is behind the loop.
  std::int64_t lag = 0;

  auto operator<=>(const Cell&) const = default;
};

/// What the work-items of a group hand to each other, and where in local memory. It depends on the schedule's
/// cells per work-item and its use of shuffles, and not on the group.
class Exchange {
 public:
  /// `wanted`: for each round of trades, the cells that a work-item needs from others.
  Exchange(const ir::Expression& body, const Schedule& schedule, const std::vector<std::set<Cell>>& wanted);
  /// That of a Tile, which has a round for each phase.
  Exchange(const Stencil& stencil, const Schedule& schedule);

  struct Owner {
    Cell cell;             ///< As its owner counts it.
    std::int64_t rows;     ///< Work-items away.
    std::int64_t columns;  ///< Work-items away.
  };
  Owner owner_of(const Cell& cell) const;
  bool is_shuffled(const Owner& owner) const { return shuffles_ && owner.rows == 0; }

  /// Local memory has an area for each type and vector width.
  struct Area {
    ir::Scalar type;
    int lanes;

    auto operator<=>(const Area&) const = default;
  };
  /// Cells along a row that travel as one vector.
  struct Parcel {
    Cell first;
    Area area;

    auto operator<=>(const Parcel&) const = default;
  };
  struct Round {
    /// The own cells that are written. Slots are counted in each area; each holds one parcel a work-item.
    std::map<Parcel, std::int64_t> slots;
    /// What brings each wanted cell that is not shuffled.
    std::map<Cell, Parcel> parcels;
  };
  std::vector<Round> rounds;
  /// Of one work-item in all rounds: writes, reads and shuffles; and the words that they move.
  std::int64_t instructions = 0;
  std::int64_t words = 0;

  /// The parcels at each end of an area, which work-items at the rim of the tile read and never use.
  std::int64_t margin(const Schedule& schedule) const {
    return farthest_rows_ * schedule.group_columns + farthest_columns_;
  }
  /// In parcels.
  std::map<Area, std::int64_t> area_sizes(const Schedule& schedule) const;
  std::int64_t local_bytes(const Schedule& schedule) const;

 private:
  void add_round(const ir::Expression& body, const std::set<Cell>& wanted);

  std::int64_t rows_;
  std::int64_t columns_;
  int lanes_;
  bool shuffles_;
  std::int64_t farthest_rows_ = 0;
  std::int64_t farthest_columns_ = 0;
  std::map<Area, std::int64_t> most_slots_;
};

inline bool is_in_block(const Cell& cell, const Schedule& schedule) {
  return cell.row >= 0 && cell.row < schedule.rows && cell.column >= 0 && cell.column < schedule.columns;
}

}  // namespace pinion::kernels
