#include "stencil/tile_shape.hpp"

#include <numeric>

namespace pinion::kernels {

int block_lanes(const Schedule& schedule) { return std::gcd(schedule.columns, 4); }

TileShape::TileShape(const Stencil& stencil, const Schedule& schedule) {
  const Kernel& kernel = stencil.kernel;
  std::array<std::int64_t, stencil_axes> cells = {schedule.layers, 1,
                                                  std::int64_t{schedule.columns} * schedule.group_columns};
  cells[block_row_axis(schedule)] = std::int64_t{schedule.rows} * schedule.group_rows;
  const std::int64_t repeats = schedule.scheme == Scheme::Stream ? 1 : schedule.steps;
  const int lanes = schedule.has_blocks() ? block_lanes(schedule) : schedule.lanes;
  has_closed_rows =
      schedule.scheme == Scheme::Strip && kernel.wraps(2) && cells[2] >= kernel.domain[2] &&
      kernel.domain[2] >= round_up(std::max(stencil.reach[2].before, stencil.reach[2].after), lanes);

  for (std::size_t axis = 0; axis < stencil_axes; ++axis) {
    // Where a work-item loops, the schedule gives the useful cells, and the halo is added around them.
    const bool is_streamed = axis == 0 && schedule.scheme != Scheme::Tile;
    const bool is_looped = is_streamed || schedule.scheme == Scheme::Strip;
    const bool wraps = kernel.wraps(axis) && !(axis == 2 && has_closed_rows);
    whole[axis] = useful[axis] = cells[axis];
    if (!is_streamed && !wraps && cells[axis] >= kernel.domain[axis]) continue;
    const Reach reach = (schedule.loads_neighbours ? stencil.reach_on_chip : stencil.reach)[axis];
    const int multiple = axis == 2 ? lanes : 1;
    overhangs[axis] = wraps || is_looped;
    halo_before[axis] = round_up(repeats * reach.before, multiple);
    const std::int64_t both = halo_before[axis] + round_up(repeats * reach.after, multiple);
    (is_looped ? whole : useful)[axis] += is_looped ? both : -both;
  }
  // If it takes no more tiles, a halo beyond the edge puts the seams between sectors.
  if (is_useful() && halo_before[2] % sector_floats != 0 && useful[2] % sector_floats == 0 &&
      divide_up(kernel.domain[2], useful[2]) == count_along(kernel.domain, 2))
    overhangs[2] = true;
}

bool is_always_inside(const Stencil& stencil, const Schedule& schedule, const TileShape& shape,
                      ir::Value value, std::int64_t row, std::int64_t column) {
  const ir::Expression& body = stencil.kernel.body;
  if (body[value].op != ir::Op::Inside) return false;
  const std::size_t axis = stencil.varies_along(value, 2) ? 2 : block_row_axis(schedule);
  const std::int64_t extent = stencil.kernel.domain[axis];
  const std::optional<std::int64_t> offset = ir::offset_from_axis(body, body[value].args[0], axis);
  if (!offset || body[value].data[0] != extent || std::abs(*offset) > max_neighbour_distance) return false;

  // The positions whose cells matter. A halo within the grid's length wraps at most once.
  const std::int64_t end =
      extent + (stencil.kernel.wraps(axis) ? shape.halos(axis) - shape.halo_before[axis] : 0);
  if (shape.overhangs[axis] && shape.halos(axis) > extent) return false;
  const std::int64_t cells = axis == 2 ? schedule.columns : schedule.rows;
  const std::int64_t tiles = shape.count_along(stencil.kernel.domain, axis);
  const auto meets = [&](std::int64_t position) {
    const std::int64_t from_origin = position - shape.origin(axis);
    if (from_origin < 0 || position >= end || (!stencil.kernel.wraps(axis) && position < 0)) return false;
    for (std::int64_t tile = std::min(tiles - 1, from_origin / shape.useful[axis]); tile >= 0; --tile) {
      const std::int64_t within = from_origin - tile * shape.useful[axis];
      if (within >= shape.whole[axis]) break;
      if (within % cells == (axis == 2 ? column : row)) return true;
    }
    return false;
  };
  for (std::int64_t k = 0; k < std::abs(*offset); ++k) {
    const std::int64_t failing = *offset < 0 ? k : extent - 1 - k;
    if (meets(failing - extent) || meets(failing) || meets(failing + extent)) return false;
  }
  return true;
}

}  // namespace pinion::kernels
