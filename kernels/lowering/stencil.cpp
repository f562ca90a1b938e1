#include "lowering/stencil.hpp"

#include <algorithm>
#include <numeric>

#include "lowering/vector_body.hpp"

namespace pinion::kernels {

using ir::Op;

Stencil::Stencil(const Kernel& stencil_kernel) : kernel(stencil_kernel) {
  find_dependences();
  find_phases();
  const auto rows = interior_of(kernel, 0);
  const auto columns = interior_of(kernel, 1);
  if (rows && columns) interior = {*rows, *columns};
}

void Stencil::find_dependences() {
  std::vector<std::array<Reach, 2>> reaches;
  for (const auto& [op, type, args, data] : kernel.body.code) {
    std::array<bool, 2> variation{};
    std::array<Reach, 2> own{};
    bool steady = op != Op::Carried;
    uses_position |= op == Op::Axis;
    for (const ir::Value arg : args) steady = steady && steady_[arg];
    for (std::size_t axis = 0; axis < 2; ++axis) {
      variation[axis] = (op == Op::Axis && std::cmp_equal(data[0], axis)) ||
                        (op == Op::Carried && !kernel.stores[data[0]].uniform);
      for (const ir::Value arg : args) {
        variation[axis] |= variation_[arg][axis];
        own[axis] = {std::max(own[axis].before, reaches[arg][axis].before),
                     std::max(own[axis].after, reaches[arg][axis].after)};
      }
      if (op == Op::Neighbour && data[axis] != 0) {
        (data[axis] < 0 ? own[axis].before : own[axis].after) += std::abs(data[axis]);
        // What comes from beyond a tile's rim is rubbish, so cells along this axis can no longer stand for
        // each other.
        variation[axis] |= variation_[args[0]][1 - axis];
      }
      reach[axis] = {std::max(reach[axis].before, own[axis].before),
                     std::max(reach[axis].after, own[axis].after)};
    }
    variation_.push_back(variation);
    steady_.push_back(steady);
    reaches.push_back(own);
  }
}

void Stencil::find_phases() {
  height_.assign(kernel.body.code.size(), 0);
  for (auto value = static_cast<ir::Value>(height_.size()); value-- > 0;) {
    const int needed = height_[value] + (is_trade(value) ? 1 : 0);
    for (const ir::Value arg : kernel.body[value].args) height_[arg] = std::max(height_[arg], needed);
    phases_ = std::max(phases_, needed + 1);
  }
}

int tile_access_lanes(const Schedule& schedule) { return std::gcd(schedule.columns, 4); }

TileShape tile_shape(const Stencil& stencil, const Schedule& schedule) {
  TileShape shape{};
  shape.whole = {std::int64_t{schedule.rows} * schedule.group_rows,
                 std::int64_t{schedule.columns} * schedule.group_columns};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    shape.overhangs[axis] = stencil.kernel.wraps(axis);
    if (!shape.overhangs[axis] && shape.whole[axis] >= stencil.kernel.domain[axis]) {
      shape.useful[axis] = shape.whole[axis];
      continue;
    }
    const int multiple = axis == 0 ? 1 : tile_access_lanes(schedule);
    shape.halo_before[axis] = round_up(schedule.steps * stencil.reach[axis].before, multiple);
    shape.useful[axis] = shape.whole[axis] - shape.halo_before[axis] -
                         round_up(schedule.steps * stencil.reach[axis].after, multiple);
  }
  return shape;
}

bool is_always_inside(const Stencil& stencil, const Schedule& schedule, ir::Value value,
                      std::array<int, 2> cell) {
  const ir::Expression& body = stencil.kernel.body;
  if (body[value].op != Op::Inside) return false;
  const std::size_t axis = stencil.varies_along(value, 0) ? 0 : 1;
  const std::int64_t extent = stencil.kernel.domain[axis];
  const std::optional<std::int64_t> offset = ir::offset_from_axis(body, body[value].args[0], axis);
  if (!offset || body[value].data[0] != extent || std::abs(*offset) > max_neighbour_distance) return false;

  const TileShape shape = tile_shape(stencil, schedule);
  // The positions whose cells matter. A halo within the grid's length wraps at most once.
  const std::int64_t end = extent + (shape.overhangs[axis] ? shape.halos(axis) - shape.halo_before[axis] : 0);
  if (shape.overhangs[axis] && shape.halos(axis) > extent) return false;
  const std::int64_t period = std::gcd(shape.useful[axis], axis == 0 ? schedule.rows : schedule.columns);
  for (std::int64_t k = 0; k < std::abs(*offset); ++k) {
    const std::int64_t failing = *offset < 0 ? k : extent - 1 - k;
    for (const std::int64_t position : {failing - extent, failing, failing + extent}) {
      const std::int64_t from_origin = position - shape.origin(axis);
      if (from_origin >= 0 && position < end && (from_origin - cell[axis]) % period == 0) return false;
    }
  }
  return true;
}

TileShape strip_shape(const Stencil& stencil, const Schedule& schedule) {
  TileShape shape{};
  shape.useful = {schedule.rows, schedule.columns};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const int multiple = axis == 0 ? 1 : schedule.lanes;
    shape.halo_before[axis] = round_up(schedule.steps * stencil.reach[axis].before, multiple);
    shape.whole[axis] = shape.useful[axis] + shape.halo_before[axis] +
                        round_up(schedule.steps * stencil.reach[axis].after, multiple);
  }
  return shape;
}

}  // namespace pinion::kernels
