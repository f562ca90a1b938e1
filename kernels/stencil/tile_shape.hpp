#pragma once

#include <array>
#include <cstdint>

#include "stencil/stencil.hpp"

namespace pinion::kernels {

/// What a GPU writes to memory at once.
inline constexpr std::int64_t sector_floats = 8;

/// The cells of a work-group, of which the middle ones are still right after all of a launch's steps.
struct TileShape {
  /// A Stream's `stencil` is that of all its steps.
  TileShape(const Stencil& stencil, const Schedule& schedule);

  std::array<std::int64_t, stencil_axes> whole{};
  std::array<std::int64_t, stencil_axes> halo_before{};
  std::array<std::int64_t, stencil_axes> useful{};
  /// Whether the first and the last tile have a halo beyond the grid. If not, their cells are right up to its
  /// edge.
  std::array<bool, stencil_axes> overhangs{};
  /// A strip holds whole rows whose ends meet, and so needs no halo along them.
  bool has_closed_rows = false;

  bool is_useful() const { return useful[0] > 0 && useful[1] > 0 && useful[2] > 0; }
  /// Where the first tile starts.
  std::int64_t origin(std::size_t axis) const { return overhangs[axis] ? -halo_before[axis] : 0; }
  std::int64_t halos(std::size_t axis) const { return whole[axis] - useful[axis]; }
  std::int64_t count_along(const Shape& domain, std::size_t axis) const {
    return divide_up(domain[axis] - (overhangs[axis] ? 0 : halos(axis)), useful[axis]);
  }
  std::int64_t count(const Shape& domain) const {
    return count_along(domain, 0) * count_along(domain, 1) * count_along(domain, 2);
  }
};

/// The axis along which the rows of a work-item's block lie.
inline std::size_t block_row_axis(const Schedule& schedule) {
  return schedule.scheme == Scheme::Tile ? 0 : 1;
}
/// The width of a block's loads and stores.
int block_lanes(const Schedule& schedule);

/// Whether `value` is a test of a neighbour's position that holds at this cell of every work-item's block.
/// Few tiles cover an edge of the grid, so only a few of its cells can ever lie at one.
bool is_always_inside(const Stencil& stencil, const Schedule& schedule, const TileShape& shape,
                      ir::Value value, std::int64_t row, std::int64_t column);

}  // namespace pinion::kernels
