#include <algorithm>
#include <cmath>
#include <limits>

#include "ops/support/window.hpp"

namespace pinion {
namespace {

using namespace ops;

enum class Taps : std::uint8_t { Forward, Reversed };

/// The shortest even length from `length` on with no prime factor above 7.
std::int64_t fast_length(std::int64_t length) {
  std::int64_t best = std::numeric_limits<std::int64_t>::max();
  for (std::int64_t sevens = 1; sevens <= length; sevens *= 7) {
    for (std::int64_t fives = sevens; fives <= length; fives *= 5) {
      for (std::int64_t odd = fives; odd <= length; odd *= 3) {
        std::int64_t candidate = 2 * odd;
        while (candidate < length) candidate *= 2;
        best = std::min(best, candidate);
      }
    }
  }
  return length == 1 ? 1 : best;
}

/// The grid of the transforms. A cyclic border needs no padding; others pad so that nothing wraps.
Shape fft_grid(const Shape& input, const Window& window) {
  return per_axis(input.rank(), [&](std::size_t axis) {
    const bool wraps = window.outside == Border::Cyclic && window.taps[axis] <= input[axis];
    if (wraps && fast_length(input[axis]) == input[axis]) return input[axis];
    return fast_length((window.output[axis] - 1) * window.stride + window.taps[axis]);
  });
}

/// The rule: a transform there and back costs about 24 log2(points) multiply-adds a point.
bool gains_from_fft(const Shape& input, const Window& window) {
  const auto points = static_cast<double>(fft_grid(input, window).count());
  const double products =
      static_cast<double>(window.output.count()) * static_cast<double>(window.taps.count());
  return products > std::max(24 * points * std::log2(points), 0x1p24);
}

Field by_fft(const Call& call, const FieldType& type, const Field& x, const Field& filter,
             const Window& window) {
  const Shape input = x.grid();
  const Shape grid = fft_grid(input, window);
  const auto placed = [&](const Field& field, Border border,
                          const std::function<Value(Point&, std::size_t)>& index) {
    const Element element = is_complex(type.element) ? type.element : real_valued(type.element);
    const Field source = converted(field, element);
    return call.rearrange({grid, field.tensor(), element}, [&](Point& point) {
      Values at = point.all;
      for (std::size_t axis = 0; axis < grid.rank(); ++axis) at[axis] = index(point, axis);
      return point.value(source, at, border);
    });
  };
  // Where the input is not padded, the filter takes the shift to the origin, and the input needs no copy.
  const auto lead = [&](std::size_t axis) {
    return window.outside == Border::Cyclic && grid[axis] == input[axis] ? 0 : window.origin[axis];
  };
  const Field padded = placed(x, window.outside, [&](Point& point, std::size_t axis) {
    return point.offset(point.grid[axis], -lead(axis));
  });
  const Field reversed = placed(filter, Border::Zero, [&](Point& point, std::size_t axis) {
    return point.remainder(point.affine({{point.grid[axis], -1}}, window.origin[axis] - lead(axis)),
                           grid[axis]);
  });
  const Field whole = is_complex(type.element) ? fft_inverse(fft(padded) * fft(reversed))
                                               : rfft_inverse(rfft(padded) * rfft(reversed), grid);
  std::vector<Range> ranges;
  for (const std::int64_t extent : window.output)
    ranges.emplace_back(0, (extent - 1) * window.stride + 1, window.stride);
  return slice(whole, ranges);
}

/// A filter for each axis whose outer product is `filter` to within rounding, if it is a constant and two
/// passes cost clearly less than one.
std::vector<Array> factors_of(const Field& filter, Element element) {
  const ir::Node& node = ir::node_of(filter);
  const Shape taps = filter.grid();
  std::int64_t sides = 0;
  for (const std::int64_t side : taps) sides += side;
  if (node.kind != ir::Kind::Constant || node.type.tensor.rank() > 0 ||
      node.type.element > Element::Float64 || taps.count() <= 3 * sides) {
    return {};
  }
  const std::vector<double> values = node.data->to_vector<double>();
  const auto peak = std::ranges::max_element(values, {}, [](double x) { return std::abs(x); });
  std::vector<Array> factors;
  std::vector<double> product(values.size(), 1);
  std::int64_t stride = taps.count();
  for (std::size_t axis = 0; axis < taps.rank(); ++axis) {
    stride /= taps[axis];
    const auto line = peak - (peak - values.begin()) / stride % taps[axis] * stride;
    std::vector<double> factor;
    for (std::int64_t k = 0; k < taps[axis]; ++k)
      factor.push_back(line[k * stride] / (axis == 0 ? 1 : *peak));
    for (std::int64_t k = 0; k < taps.count(); ++k) product[k] *= factor[k / stride % taps[axis]];
    const Shape shape = with_extent(std::vector<std::int64_t>(taps.rank(), 1), axis, taps[axis]);
    factors.push_back(Array(shape, std::move(factor)).as(element));
  }
  double size = 0;
  double error = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    size += std::abs(values[k]);
    error += std::abs(values[k] - product[k]);
  }
  return error <= size * (element == Element::Float32 ? 0x1p-21 : 0x1p-50) ? factors : std::vector<Array>();
}

Field oriented(const Field& filter, Taps direction) {
  return direction == Taps::Reversed ? flip(filter) : filter;
}

/// Applies each of `filters` in turn, the last first, with no rounding to a narrow type in between.
Field in_passes(const Field& x, const std::vector<Field>& filters, Border border, Taps direction) {
  Field y = converted(x, working(x.element()));
  for (auto filter = filters.rbegin(); filter != filters.rend(); ++filter)
    y = cross_correlate(y, oriented(*filter, direction), border);
  return y;
}

Field filtered(std::string_view name, const Field& given, const Operand& taps, Border border,
               const Filtering& filtering, Taps direction, Location at) {
  const Call call(name, {given, taps}, at);
  expect_sampling(call, border, filtering);
  const Field filter = call.field(1);
  const Field x = filtering.upsample_input == 1 ? given : upsample(given, filtering.upsample_input);
  const Window window(call, x.grid(), filter.grid(), border, filtering.downsample_output);
  FieldType type = call.common_type(window.output);
  const Element element = arithmetic(type.element);
  type.element = working(element);
  call.expect(filtering.method != Method::Fft || !is_integer(element),
              "a field or filter of floats for Method::Fft");

  const bool chooses = filtering.method == Method::Automatic && !is_integer(element);
  if (const auto factors = chooses ? factors_of(filter, ir::part_of(type.element)) : std::vector<Array>();
      !factors.empty()) {
    std::vector<Field> filters;
    for (const Array& factor : factors) filters.push_back(call.constant(factor));
    return converted(downsample(in_passes(x, filters, border, direction), window.stride), element);
  }
  const Field forward = oriented(filter, direction);
  if (filtering.method == Method::Fft || (chooses && gains_from_fft(x.grid(), window)))
    return converted(by_fft(call, type, x, forward, window), element);
  const auto same_planes = [](Point&, const Values& tensor) { return std::pair(tensor, tensor); };
  return converted(bilinear(x, forward,
                            [&](const Field& a, const Field& b) {
                              return correlate_directly(call, type, a, b, window, filtering.method,
                                                        same_planes);
                            }),
                   element);
}

Field separable(std::string_view name, const Field& x, const Operand& row_filter,
                const Operand& column_filter, Border border, Taps direction, Location at) {
  const Call call(name, {x, row_filter, column_filter}, at);
  const Field along = call.field(1);
  const Field down = call.field(2);
  call.expect(x.grid().rank() == 2 && along.grid().rank() == 1 && down.grid().rank() == 1,
              "a 2-D field and two 1-D filters");
  const std::vector<Field> filters = {reshape(down, {down.grid()[0], 1}, down.tensor()),
                                      reshape(along, {1, along.grid()[0]}, along.tensor())};
  return converted(in_passes(x, filters, border, direction), arithmetic(common_element(call.operands())));
}

}  // namespace

Field cross_correlate(const Field& x, const Operand& filter, Border border, const Filtering& filtering,
                      Location at) {
  return filtered("cross_correlate", x, filter, border, filtering, Taps::Forward, at);
}

Field convolve(const Field& x, const Operand& filter, Border border, const Filtering& filtering,
               Location at) {
  return filtered("convolve", x, filter, border, filtering, Taps::Reversed, at);
}

Field cross_correlate_separable(const Field& x, const Operand& row_filter, const Operand& column_filter,
                                Border border, Location at) {
  return separable("cross_correlate_separable", x, row_filter, column_filter, border, Taps::Forward, at);
}

Field convolve_separable(const Field& x, const Operand& row_filter, const Operand& column_filter,
                         Border border, Location at) {
  return separable("convolve_separable", x, row_filter, column_filter, border, Taps::Reversed, at);
}

Field gaussian_blur(const Field& x, double sigma, Border border, Location at) {
  const Call call("gaussian_blur", {x}, at);
  call.expect_same_size(border);
  call.expect(sigma >= 0 && sigma <= 1e5, "a sigma from 0 to 100,000", fmt::format("sigma {}", sigma));
  const std::int64_t radius = std::lround(4 * sigma);
  std::vector<double> weights;
  double total = 0;
  for (std::int64_t k = -radius; k <= radius; ++k)
    total += weights.emplace_back(k == 0 ? 1 : std::exp(-0.5 * k * k / (sigma * sigma)));
  for (double& weight : weights) weight /= total;

  const std::size_t rank = x.grid().rank();
  std::vector<Field> filters;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const Shape shape = with_extent(std::vector<std::int64_t>(rank, 1), axis, 2 * radius + 1);
    filters.push_back(call.constant(Array(shape, weights).as(ir::part_of(real_valued(x.element())))));
  }
  return converted(in_passes(x, filters, border, Taps::Forward), floating(x.element()));
}

}  // namespace pinion
