#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "pinion/array.hpp"

namespace pinion::testing {

/// A layer, a row and a column. A grid of fewer axes uses the first ones.
using Position = std::array<std::int64_t, 3>;

inline Position position_of(const Shape& shape, std::int64_t missing = 0) {
  Position position{missing, missing, missing};
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) position[axis] = shape[axis];
  return position;
}

/// Every point of `grid`, row-major.
inline std::vector<Position> points_of(const Shape& grid) {
  const Position extents = position_of(grid, 1);
  std::vector<Position> points;
  for (std::int64_t layer = 0; layer < extents[0]; ++layer) {
    for (std::int64_t row = 0; row < extents[1]; ++row) {
      for (std::int64_t column = 0; column < extents[2]; ++column) points.push_back({layer, row, column});
    }
  }
  return points;
}

/// An array with a margin round its grid: the reference for border rules. The margin is laid one cell at a
/// time, walking away from the edge, so it shares no index arithmetic with the library.
class PaddedField {
 public:
  static constexpr std::int64_t margin = 16;

  PaddedField(const Array& array, Border border) : array_(array), extents_(position_of(array.grid(), 1)) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::int64_t extent = extents_[axis];
      std::vector<std::int64_t>& line = sources_[axis];
      const auto before = walk(0, -1, extent, border);
      const auto after = walk(extent - 1, 1, extent, border);
      line.assign(before.rbegin(), before.rend());
      for (std::int64_t cell = 0; cell < extent; ++cell) line.push_back(cell);
      line.insert(line.end(), after.begin(), after.end());
    }
  }

  /// A scalar field gives the same value for every `plane`.
  double at(const Position& point, std::int64_t plane) const {
    std::int64_t flat = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::int64_t source = sources_[axis].at(point[axis] + margin);
      if (source == zero_cell) return 0;
      flat = flat * extents_[axis] + source;
    }
    const std::int64_t planes = array_.tensor().count();
    return array_.at(flat * planes + (planes == 1 ? 0 : plane));
  }

 private:
  static constexpr std::int64_t zero_cell = -1;

  /// The cells that the margin copies, from the edge at `cell` outwards.
  static std::vector<std::int64_t> walk(std::int64_t cell, int direction, std::int64_t extent,
                                        Border border) {
    std::vector<std::int64_t> cells;
    while (cells.size() < margin) {
      if (cell + direction >= 0 && cell + direction < extent) {
        cell += direction;
      } else if (border == Border::Cyclic) {
        cell = direction > 0 ? 0 : extent - 1;
      } else if (border == Border::Mirror && extent > 1) {
        direction = -direction;
        cell += direction;
      }
      const bool is_zero = border == Border::Zero || border == Border::Full;
      cells.push_back(is_zero ? zero_cell : cell);
    }
    return cells;
  }

  Array array_;
  Position extents_;
  std::array<std::vector<std::int64_t>, 3> sources_;
};

}  // namespace pinion::testing
