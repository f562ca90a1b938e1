#pragma once

#include <functional>

#include "ops/support/fold.hpp"

namespace pinion::ops {

/// How a filter's taps lie over a grid.
class Window {
 public:
  /// Keeps every `stride`th output. It refuses taps that do not suit the grid and the border.
  Window(const Call& call, const Shape& input, const Shape& taps, Border border, std::int64_t stride = 1);

  /// The input's indices under the tap `k`, for the output at the first of `at`. They may lie outside.
  Values under(Point& point, const Values& at, const Values& k) const;
  /// `x` there, in its own working type, for the output at `at`, whose tensor is that of `x`.
  Term read(Point& point, const Field& x, const Values& at, const Values& k) const;

  Shape taps;
  Shape origin;
  Shape output;
  /// What lies outside the input.
  Border outside;
  std::int64_t stride;
};

/// The tensor indices of the input and of the filter, from those of the output.
using PlaneMap = std::function<std::pair<Values, Values>(Point&, const Values& tensor)>;

/// y(p) = sum over k of filter(k) x(p + k - origin), term by term. At most one of the two is complex.
Field correlate_directly(const Call& call, const FieldType& type, const Field& x, const Field& filter,
                         const Window& window, Method method, const PlaneMap& planes);

void expect_sampling(const Call& call, Border border, const Filtering& filtering);

}  // namespace pinion::ops
