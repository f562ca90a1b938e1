#include <algorithm>

#include "ir/limits.hpp"
#include "ops/support/fold.hpp"
#include "ops/support/regrouping.hpp"

namespace pinion {

using namespace ops;

Field ops::permuted(const Call& call, const Field& x, const Shape& order, std::size_t grid_rank,
                    ir::Layout layout) {
  const Shape from = x.type().axes();
  const Shape axes = per_axis(order.rank(), [&](std::size_t k) { return from[order[k]]; });
  const auto body = [&](Point& point) {
    Values at(order.rank());
    for (std::size_t k = 0; k < at.size(); ++k) at[order[k]] = point.all[k];
    return point.element(x, at);
  };
  return call.rearrange({part(axes, 0, grid_rank), part(axes, grid_rank), x.element()}, body, layout);
}

Field ops::planes_as_grid(const Call& call, const Field& x, ir::Layout layout) {
  const std::size_t rank = x.type().axes().rank();
  return permuted(call, x, concatenate(axes_from(x.grid().rank(), rank), axes_from(0, x.grid().rank())), rank,
                  layout);
}

Field ops::grid_as_planes(const Call& call, const Field& x, std::size_t tensor_rank) {
  const std::size_t rank = x.grid().rank();
  return permuted(call, x, concatenate(axes_from(tensor_rank, rank), axes_from(0, tensor_rank)),
                  rank - tensor_rank);
}

Field reshape(const Field& x, const Shape& grid, const Shape& tensor, Location at) {
  const Call call("reshape", {x}, at);
  const FieldType type{grid, tensor, x.element()};
  call.expect_sound(type);
  call.expect(type.count() == x.type().count(), "the same count of numbers", to_string(type));
  const Shape from = x.type().axes();
  const Shape to = type.axes();
  return call.rearrange(type, [&](Point& point) {
    // Runs of axes with equal counts map to each other, so an axis that is only carried over keeps its index.
    Values source;
    for (std::size_t first = 0, to_first = 0; first < from.rank();) {
      std::size_t end = first + 1;
      std::size_t to_end = to_first;
      for (std::int64_t own = from[first], other = 1; own != other;) {
        if (own < other) {
          own *= from[end++];
        } else {
          other *= to[to_end++];
        }
      }
      const Value position = point.position(part(to, to_first, to_end), part(point.all, to_first, to_end));
      source = joined(source, point.indices_at(part(from, first, end), position));
      first = end;
      to_first = to_end;
    }
    return point.element(x, source);
  });
}

Field permute_axes(const Field& x, const Shape& order, Location at) {
  const Call call("permute_axes", {x}, at);
  const Shape axes = axes_from(0, x.type().axes().rank());
  call.expect(std::ranges::is_permutation(order, axes), "each axis of the grid and the tensor once",
              "the order " + to_string(order));
  return permuted(call, x, order, x.grid().rank());
}

Field transpose(const Field& x, Location at) {
  const Call call("transpose", {x}, at);
  const std::size_t rank = x.grid().rank();
  const Shape order =
      per_axis(x.type().axes().rank(), [&](std::size_t k) { return k < rank ? rank - 1 - k : k; });
  return permuted(call, x, order, rank);
}

Field flip(const Field& x, const Axes& axes, Location at) {
  const Call call("flip", {x}, at);
  const Along along(call, x.type(), axes, axes_from(0, x.grid().rank()));
  return call.rearrange(x.type(), [&](Point& point) {
    Values from = point.all;
    for (const std::size_t axis : along.numbers())
      from[axis] = point.affine({{from[axis], -1}}, x.type().axes()[axis] - 1);
    return point.element(x, from);
  });
}

Field replicate(const Field& x, const Shape& grid, Location at) {
  const Call call("replicate", {x}, at);
  const FieldType type{grid, x.type().axes(), x.element()};
  call.expect_sound(type);
  return call.rearrange(type, [&](Point& point) { return point.element(x, point.tensor); });
}

Field spread(const Field& x, std::size_t axis, Integer length, Location at) {
  const Call call("spread", {x}, at);
  const Shape grid = x.grid();
  call.expect(axis <= grid.rank(), "a place for a new grid axis",
              fmt::format("axis {}", static_cast<std::int64_t>(axis)));
  const FieldType type{concatenate(concatenate(part(grid, 0, axis), {length}), part(grid, axis)), x.tensor(),
                       x.element()};
  call.expect_sound(type);
  return call.rearrange(type, [&](Point& point) {
    return point.element(x, joined(part(point.all, 0, axis), part(point.all, axis + 1)));
  });
}

Field pad(const Field& x, const Shape& before, const Shape& after, Border border, Location at) {
  const Call call("pad", {x}, at);
  call.expect_same_size(border);
  const Shape grid = x.grid();
  for (const Shape& widths : {before, after}) {
    const auto is_width = [](std::int64_t width) { return width >= 0 && width <= ir::max_field_count; };
    call.expect(widths.rank() == grid.rank() && std::ranges::all_of(widths, is_width),
                "a width of 0 or more for each grid axis", "widths " + to_string(widths));
  }
  const Shape padded = per_axis(grid.rank(), [&](std::size_t k) { return before[k] + grid[k] + after[k]; });
  return call.rearrange({padded, x.tensor(), x.element()}, [&](Point& point) {
    Values from = point.all;
    for (std::size_t axis = 0; axis < grid.rank(); ++axis)
      from[axis] = point.offset(from[axis], -before[axis]);
    return point.value(x, from, border);
  });
}

Field expand(const Field& x, Border border, const Shape& grid, Location at) {
  const Call call("expand", {x}, at);
  call.expect_same_size(border);
  call.expect(std::ranges::equal(x.grid(), grid, std::less_equal()), "a grid at least as long on each axis",
              to_string(grid));
  return call.rearrange({grid, x.tensor(), x.element()}, [&](Point& point) {
    Values from = point.all;
    for (std::size_t axis = 0; axis < grid.rank(); ++axis) {
      const std::int64_t before = divide_up(grid[axis] - x.grid()[axis], 2);
      from[axis] = point.offset(point.remainder(point.offset(from[axis], before), grid[axis]), -before);
    }
    return point.value(x, from, border);
  });
}

Field subfields(const Field& x, Integer side, Location at) {
  const Call call("subfields", {x}, at);
  const Shape grid = x.grid();
  call.expect(x.tensor().rank() == 0 && grid.rank() > 0, "a scalar field with at least one grid axis");
  call.expect(side.value >= 1 && side.value <= std::ranges::min(grid), "a side from 1 to the grid's shortest",
              fmt::format("side {}", side.value));
  const Shape windows = per_axis(grid.rank(), [&](std::size_t axis) { return grid[axis] - side.value + 1; });
  const FieldType type{std::vector(grid.rank(), side.value), {windows.count()}, x.element()};
  return call.rearrange(type, [&](Point& point) {
    Values from = point.indices_at(windows, point.tensor[0]);
    for (std::size_t axis = 0; axis < grid.rank(); ++axis)
      from[axis] = point.affine({{from[axis], 1}, {point.grid[axis], 1}}, 0);
    return point.element(x, from);
  });
}

}  // namespace pinion
