#include <cmath>
#include <numbers>

#include "ops/support/regrouping.hpp"
#include "ops/support/spectral_filter.hpp"

namespace pinion {
namespace {

using namespace ops;

enum class Direction : std::uint8_t { Forward, Inverse };

/// The unscaled transform of `x` along the grid axes from `first` up to `end`, as a field of `grid` and
/// `element`.
Field transformed(const Call& call, const Field& x, std::size_t first, std::size_t end, Direction direction,
                  const Shape& grid, Element element) {
  const Shape tensor = x.tensor();
  ir::Node node = call.node(ir::Kind::Call, {concatenate(tensor, grid), {}, element});
  node.layout = fft_layout(element);
  node.call = {.routine = ir::Routine::Fft,
               .operands = {ir::Access::node(planes_as_grid(call, x, fft_layout(x.element())))},
               .axes = ((1U << end) - (1U << first)) << tensor.rank(),
               .inverse = direction == Direction::Inverse};
  Field result = grid_as_planes(call, call.add(std::move(node)), tensor.rank());
  if (direction == Direction::Forward) return result;
  const Shape lengths = part(is_complex(element) ? x.grid() : grid, first, end);
  Field scaled = copy(result * (1.0 / static_cast<double>(lengths.count())));
  return end - first == grid.rank() ? as_filter(call, x, scaled) : scaled;
}

Field complex_fft(const Call& call, const Field& x, std::size_t first, std::size_t end, Direction direction) {
  Field z = converted(x, complex_of(x.element()));
  if (part(x.grid(), first, end).count() == 1) return z;
  return transformed(call, z, first, end, direction, z.grid(), z.element());
}

Field whole_fft(std::string_view name, const Field& x, Direction direction, Location at) {
  const Call call(name, {x}, at);
  return complex_fft(call, x, 0, x.grid().rank(), direction);
}

/// Along the axis that has `later` grid axes after it.
Field axis_fft(std::string_view name, const Field& x, std::size_t later, Direction direction, Location at) {
  const Call call(name, {x}, at);
  const std::size_t rank = x.grid().rank();
  call.expect(rank > later,
              later == 0 ? "a field with at least one grid axis" : "a field with at least two grid axes");
  return complex_fft(call, x, rank - later - 1, rank - later, direction);
}

std::pair<Field, Field> split_fft(std::string_view name, const Field& real, const Operand& imaginary,
                                  Direction direction, Location at) {
  const Call call(name, {real, imaginary}, at);
  const Field z = whole_fft(name, complex(real, imaginary), direction, at);
  return {real_part(z), imaginary_part(z)};
}

Shape halved(const Shape& grid) { return with_extent(grid, grid.rank() - 1, grid.extents().back() / 2 + 1); }

// The DCT goes by Makhoul's method: an FFT of the even points followed by the odd ones backwards.

/// y(p) = x(source(p)) along one axis, and 0 where that lies outside.
Field reordered(const Call& call, const Field& x, std::size_t axis,
                const std::function<Value(Point&, Value)>& source) {
  return call.rearrange(x.type(), [&](Point& point) {
    Values at = point.all;
    at[axis] = source(point, at[axis]);
    return point.value(x, at, Border::Zero);
  });
}

/// c(k) e^(-i pi k / 2n) along `axis`, where c makes the transform orthonormal; or its reciprocal.
Field twiddles(const Call& call, const Field& x, std::size_t axis, Direction direction) {
  const std::int64_t length = x.grid()[axis];
  std::vector<std::complex<double>> factors;
  for (std::int64_t k = 0; k < length; ++k) {
    const auto factor =
        std::polar(std::sqrt((k == 0 ? 1.0 : 2.0) / length), -std::numbers::pi * k / (2.0 * length));
    factors.push_back(direction == Direction::Forward ? factor : 1.0 / factor);
  }
  const Field table = call.constant(Array({length}, std::move(factors)).as(complex_of(x.element())));
  return call.rearrange({x.grid(), {}, table.element()},
                        [&](Point& point) { return point.element(table, {point.grid[axis]}); });
}

Field forward_dct(const Call& call, const Field& x, std::size_t axis) {
  const std::int64_t length = x.grid()[axis];
  // 2p, reflected about the middle between the last point and the next.
  const Field sorted = reordered(call, x, axis, [&](Point& point, Value p) {
    const Value doubled = point.fold(point.affine({{p, 4}}, 0), 2 * length, Border::Mirror);
    return point.quotient(doubled, 2);
  });
  return real_part(complex_fft(call, sorted, axis, axis + 1, Direction::Forward) *
                   twiddles(call, x, axis, Direction::Forward));
}

Field inverse_dct(const Call& call, const Field& x, std::size_t axis) {
  const std::int64_t length = x.grid()[axis];
  const Field mirrored =
      reordered(call, x, axis, [&](Point& point, Value k) { return point.affine({{k, -1}}, length); });
  const Field spectrum = complex(x, -mirrored) * twiddles(call, x, axis, Direction::Inverse);
  const Field sorted = real_part(complex_fft(call, spectrum, axis, axis + 1, Direction::Inverse));
  return call.rearrange(x.type(), [&](Point& point) {
    Values even = point.all;
    Values odd = point.all;
    even[axis] = point.quotient(point.all[axis], 2);
    odd[axis] = point.affine({{even[axis], -1}}, length - 1);
    return pick(point.is_inside(point.remainder(point.all[axis], 2), 1), point.element(sorted, even),
                point.element(sorted, odd));
  });
}

Field cosine_transform(const Call& call, const Field& x, Direction direction) {
  if (is_complex(x.element())) {
    return complex(cosine_transform(call, real_part(x), direction),
                   cosine_transform(call, imaginary_part(x), direction));
  }
  Field y = converted(x, real_valued(x.element()));
  for (std::size_t axis = 0; axis < x.grid().rank(); ++axis) {
    if (x.grid()[axis] > 1)
      y = direction == Direction::Forward ? forward_dct(call, y, axis) : inverse_dct(call, y, axis);
  }
  return y;
}

}  // namespace

Field fft(const Field& x, Location at) { return whole_fft("fft", x, Direction::Forward, at); }
Field fft_inverse(const Field& x, Location at) { return whole_fft("fft_inverse", x, Direction::Inverse, at); }

std::pair<Field, Field> fft_ri(const Field& real, Location at) {
  const Call call("fft_ri", {real}, at);
  return split_fft("fft_ri", real, 0, Direction::Forward, at);
}
std::pair<Field, Field> fft_ri(const Field& real, const Field& imaginary, Location at) {
  return split_fft("fft_ri", real, imaginary, Direction::Forward, at);
}
std::pair<Field, Field> fft_inverse_ri(const Field& real, const Field& imaginary, Location at) {
  return split_fft("fft_inverse_ri", real, imaginary, Direction::Inverse, at);
}

Field fft_rows(const Field& x, Location at) { return axis_fft("fft_rows", x, 0, Direction::Forward, at); }
Field fft_columns(const Field& x, Location at) {
  return axis_fft("fft_columns", x, 1, Direction::Forward, at);
}
Field fft_inverse_rows(const Field& x, Location at) {
  return axis_fft("fft_inverse_rows", x, 0, Direction::Inverse, at);
}
Field fft_inverse_columns(const Field& x, Location at) {
  return axis_fft("fft_inverse_columns", x, 1, Direction::Inverse, at);
}

Field rfft(const Field& x, Location at) {
  const Call call("rfft", {x}, at);
  call.expect_real();
  const Shape grid = x.grid();
  call.expect(grid.rank() > 0, "a field with at least one grid axis");
  return transformed(call, converted(x, real_valued(x.element())), 0, grid.rank(), Direction::Forward,
                     halved(grid), complex_of(x.element()));
}

Field rfft_inverse(const Field& x, const Shape& grid, Location at) {
  const Call call("rfft_inverse", {x}, at);
  call.expect(grid.rank() > 0 && halved(grid) == x.grid(),
              "a grid whose last length n gives the field's n / 2 + 1, and is the same elsewhere",
              to_string(grid));
  const Field z = converted(x, complex_of(x.element()));
  return transformed(call, z, 0, grid.rank(), Direction::Inverse, grid, ir::part_of(z.element()));
}

Field dct(const Field& x, Location at) {
  return cosine_transform(Call("dct", {x}, at), x, Direction::Forward);
}
Field dct_inverse(const Field& x, Location at) {
  return cosine_transform(Call("dct_inverse", {x}, at), x, Direction::Inverse);
}
Field dct_transposed(const Field& x, Location at) {
  return transpose(cosine_transform(Call("dct_transposed", {x}, at), x, Direction::Forward));
}
Field dct_inverse_transposed(const Field& x, Location at) {
  return transpose(cosine_transform(Call("dct_inverse_transposed", {x}, at), x, Direction::Inverse));
}

}  // namespace pinion
