#include <fmt/format.h>

#include <algorithm>

#include "ir/integers.hpp"
#include "ops/call.hpp"
#include "pinion/ops.hpp"

namespace pinion {
namespace {

using ops::Call;
using ops::Op;
using ops::Point;
using ops::Value;
using ops::Values;

void expect_same_size_border(const Call& call, Border border) {
  if (border > Border::Mirror) call.refuse("Border::Zero, Clamp, Cyclic or Mirror", to_string(border));
}

/// The offset nearest 0 that has the same effect.
std::int64_t shortest_offset(std::int64_t offset, std::int64_t extent, Border border) {
  if (border == Border::Zero || border == Border::Clamp) return std::clamp(offset, -extent, extent);
  const std::int64_t period = border == Border::Cyclic ? extent : std::max<std::int64_t>(1, 2 * (extent - 1));
  const std::int64_t forward = modulo(offset, period);
  return forward <= period / 2 ? forward : forward - period;
}

/// How one axis of a filter lies over one axis of the input.
struct Overlap {
  std::int64_t origin;
  std::int64_t result_extent;
};

Overlap overlap(const Call& call, std::int64_t extent, std::int64_t taps, Border border) {
  if (border == Border::Full) return {taps - 1, extent + taps - 1};
  if (border == Border::Valid) {
    if (taps > extent) call.refuse("a filter no larger than the field under Border::Valid");
    return {0, extent - taps + 1};
  }
  expect_same_size_border(call, border);
  if (taps % 2 == 0) call.refuse(fmt::format("a filter with odd sides under {}", to_string(border)));
  return {(taps - 1) / 2, extent};
}

enum class Taps : std::uint8_t { Forward, Reversed };

Field apply_filter(const Call& call, const Field& x, const Field& filter, Border border, Taps direction) {
  const Shape taps = filter.grid();
  if (taps.rank() == 0 || taps.rank() != x.grid().rank()) {
    call.refuse("a field and a filter with the same number of grid axes, at least 1");
  }
  std::vector<std::int64_t> origin;
  std::vector<std::int64_t> grid;
  for (std::size_t axis = 0; axis < taps.rank(); ++axis) {
    const Overlap along = overlap(call, x.grid()[axis], taps[axis], border);
    origin.push_back(along.origin);
    grid.push_back(along.result_extent);
  }
  return call.reduce(call.common_type(grid), {Op::Fma, ir::Order::Serial, taps}, [&](Point& point) {
    Values tap = point.reduced;
    Values at;
    for (std::size_t axis = 0; axis < taps.rank(); ++axis) {
      at.push_back(point.affine({{point.grid[axis], 1}, {tap[axis], 1}}, -origin[axis]));
      if (direction == Taps::Reversed) tap[axis] = point.affine({{tap[axis], -1}}, taps[axis] - 1);
    }
    return Values{point.read(filter, tap),
                  point.read(x, at, border > Border::Mirror ? Border::Zero : border)};
  });
}

}  // namespace

Field shift(const Field& x, const Shape& offsets, Border border, Location at) {
  const Call call("shift", {x}, at);
  expect_same_size_border(call, border);
  const Shape grid = x.grid();
  if (offsets.rank() != grid.rank()) {
    call.refuse("one offset for each grid axis",
                fmt::format("{} and offsets {}", to_string(x.type()), to_string(offsets)));
  }
  return call.compute(x.type(), [&](Point& point) {
    Values from = point.grid;
    for (std::size_t axis = 0; axis < grid.rank(); ++axis) {
      from[axis] = point.offset(from[axis], -shortest_offset(offsets[axis], grid[axis], border));
    }
    return point.read(x, from, border);
  });
}

Field laplacian(const Field& x, Border border, Location at) {
  const Call call("laplacian", {x}, at);
  expect_same_size_border(call, border);
  const std::size_t rank = x.grid().rank();
  if (rank == 0) call.refuse("a field with at least one grid axis");
  return call.compute(x.type(), [&](Point& point) {
    const auto neighbour = [&](std::size_t axis, std::int64_t by) {
      Values from = point.grid;
      from[axis] = point.offset(from[axis], by);
      return point.read(x, from, border);
    };
    const auto pair = [&](std::size_t axis) {
      return point.apply(Op::Add, {neighbour(axis, -1), neighbour(axis, 1)});
    };
    Value sum = pair(0);
    for (std::size_t axis = 1; axis < rank; ++axis) sum = point.apply(Op::Add, {sum, pair(axis)});
    return point.apply(Op::Fma, {point.number(-2 * static_cast<double>(rank)), point.read(x), sum});
  });
}

Field cross_correlate(const Field& x, const Field& filter, Border border, Location at) {
  return apply_filter(Call("cross_correlate", {x, filter}, at), x, filter, border, Taps::Forward);
}

Field convolve(const Field& x, const Field& filter, Border border, Location at) {
  return apply_filter(Call("convolve", {x, filter}, at), x, filter, border, Taps::Reversed);
}

}  // namespace pinion
