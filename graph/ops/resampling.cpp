#include <algorithm>
#include <numeric>

#include "ir/integers.hpp"
#include "ir/limits.hpp"
#include "ops/support/call.hpp"

namespace pinion {
namespace {

using namespace ops;

/// The offset nearest 0 that has the same effect.
std::int64_t shortest_offset(std::int64_t offset, std::int64_t extent, Border border) {
  if (border == Border::Zero || border == Border::Clamp) return std::clamp(offset, -extent, extent);
  const std::int64_t period = border == Border::Cyclic ? extent : std::max<std::int64_t>(1, 2 * (extent - 1));
  const std::int64_t forward = modulo(offset, period);
  return forward <= period / 2 ? forward : forward - period;
}

/// A place between two points of an axis.
struct Between {
  Value first;
  Term weight;  ///< Of the second.
};

/// `x` interpolated linearly along each axis from `at.size()` on.
Term interpolated(Point& point, const Field& x, const std::vector<Between>& places, Border border,
                  const Values& at = {}) {
  if (at.size() == places.size()) return point.read(x, at, border);
  const auto& [first, weight] = places[at.size()];
  const Term low = interpolated(point, x, places, border, joined(at, {first}));
  const Term high = interpolated(point, x, places, border, joined(at, {point.offset(first, 1)}));
  return pick(equal(weight, 0), low, fused(weight, high, fused(-weight, low, low)));
}

/// y(p) = x(p + sign offsets(p)).
Field displaced(const Call& call, const Field& x, const Field& offsets, int sign, const Shape& grid,
                Border border) {
  call.expect_same_size(border);
  const Shape from = x.grid();
  call.expect(from.rank() > 0 && offsets.tensor() == Shape{from.rank()} && grid.rank() == from.rank() &&
                  !is_complex(offsets.element()),
              "real vectors with a component for each grid axis, and a result with as many axes");
  return call.compute({grid, x.tensor(), floating(x.element())}, [&](Point& point) {
    std::vector<Between> places;
    for (std::size_t axis = 0; axis < from.rank(); ++axis) {
      // The position stays an integer, so that the weight is as exact far from the origin as near it.
      const Values component = {point.index(static_cast<std::int64_t>(axis))};
      const Term given = point.element(offsets, point.broadcast(offsets, point.grid, component));
      const Term offset = given.as(ir::scalar_of(real_valued(offsets.element()))) * sign;
      const Term whole = offset.apply(Op::Floor);
      places.push_back({point.affine({{point.grid[axis], 1}, {point.index_from(whole, from[axis]), 1}}, 0),
                        (offset - whole).as(point.number(0).type())});
    }
    return interpolated(point, x, places, border);
  });
}

void expect_phase(const Call& call, std::int64_t factor, std::int64_t phase) {
  call.expect(factor >= 1 && factor <= 1 << 20 && phase >= 0 && phase < factor,
              "a factor of 1 to 2^20 and a phase from 0 to below it",
              fmt::format("factor {}, phase {}", factor, phase));
}

FieldType enlarged(const Field& x, std::int64_t factor) {
  return {per_axis(x.grid().rank(), [&](std::size_t axis) { return x.grid()[axis] * factor; }), x.tensor(),
          x.element()};
}

}  // namespace

Field shift(const Field& x, const Shape& offsets, Border border, Location at) {
  const Call call("shift", {x}, at);
  call.expect_same_size(border);
  const Shape grid = x.grid();
  call.expect(offsets.rank() == grid.rank(), "one offset for each grid axis",
              "offsets " + to_string(offsets));
  return call.rearrange(x.type(), [&](Point& point) {
    Values from = point.all;
    for (std::size_t axis = 0; axis < grid.rank(); ++axis)
      from[axis] = point.offset(from[axis], -shortest_offset(offsets[axis], grid[axis], border));
    return point.value(x, from, border);
  });
}

Field shift_cyclic(const Field& x, const Shape& offsets, Location at) {
  const Call call("shift_cyclic", {x}, at);
  return shift(x, offsets, Border::Cyclic);
}

Field warp(const Field& x, const Operand& offsets, Border border, Location at) {
  const Call call("warp", {x, offsets}, at);
  const Field by = call.field(1);
  return displaced(call, x, by, -1, by.grid().rank() == 0 ? x.grid() : by.grid(), border);
}

Field subfield(const Field& x, const Operand& origin, const Shape& grid, Border border, Location at) {
  const Call call("subfield", {x, origin}, at);
  call.expect(call.field(1).grid().rank() == 0, "a 0-D origin");
  return displaced(call, x, call.field(1), 1, grid, border);
}

Field downsample(const Field& x, Integer factor, Integer phase, Location at) {
  const Call call("downsample", {x}, at);
  expect_phase(call, factor.value, phase.value);
  std::vector<Range> ranges;
  for (const std::int64_t extent : x.grid()) {
    call.expect((extent - 1) % factor.value >= phase.value,
                "a phase that lies within each axis's last, partial block (slice takes any start and step)",
                fmt::format("factor {}, phase {}", factor.value, phase.value));
    ranges.emplace_back(phase, extent, factor);
  }
  return slice(x, ranges);
}

Field upsample(const Field& x, Integer factor, Integer phase, Location at) {
  const Call call("upsample", {x}, at);
  expect_phase(call, factor.value, phase.value);
  return call.rearrange(enlarged(x, factor.value), [&](Point& point) {
    Values from = point.grid;
    for (Value& index : from) index = point.quotient(index, factor.value);
    Term value = point.read(x, from);
    for (const Value index : point.grid)
      value = pick(point.is_inside(point.offset(point.remainder(index, factor.value), -phase.value), 1),
                   value, 0);
    return value;
  });
}

Field supersample(const Field& x, Location at) {
  const Call call("supersample", {x}, at);
  return resize(x, enlarged(x, 2).grid, Interpolation::Nearest);
}

Field resize(const Field& x, const Shape& grid, Interpolation interpolation, Location at) {
  const Call call("resize", {x}, at);
  const Shape from = x.grid();
  const auto is_near = [](std::int64_t a, std::int64_t b) {
    return b >= 1 && b / std::gcd(a, b) <= (std::int64_t{1} << 50) / a;
  };
  call.expect(std::ranges::equal(from, grid, is_near), "a length of at least 1 for each grid axis",
              to_string(grid));
  // The centre of cell p lies at ((2p + 1) n + shift m) / 2m, where n / m is the ratio of the lengths.
  const auto centre = [&](Point& point, std::size_t axis, int shift) {
    const std::int64_t common = std::gcd(from[axis], grid[axis]);
    const std::int64_t n = from[axis] / common;
    const std::int64_t m = grid[axis] / common;
    return std::pair(point.affine({{point.grid[axis], 2 * n}}, n + shift * m), 2 * m);
  };
  if (interpolation == Interpolation::Nearest) {
    return call.rearrange({grid, x.tensor(), x.element()}, [&](Point& point) {
      Values source;
      for (std::size_t axis = 0; axis < grid.rank(); ++axis) {
        const auto [numerator, denominator] = centre(point, axis, 0);
        source.push_back(point.quotient(numerator, denominator));
      }
      return point.read(x, source);
    });
  }
  return call.compute({grid, x.tensor(), floating(x.element())}, [&](Point& point) {
    std::vector<Between> places;
    for (std::size_t axis = 0; axis < grid.rank(); ++axis) {
      const auto [numerator, denominator] = centre(point, axis, -1);
      places.push_back({point.quotient(numerator, denominator),
                        point.number_of(point.remainder(numerator, denominator)) * (1.0 / denominator)});
    }
    return interpolated(point, x, places, Border::Clamp);
  });
}

}  // namespace pinion
