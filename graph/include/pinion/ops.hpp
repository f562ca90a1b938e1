#pragma once

#include <cstddef>
#include <vector>

#include "pinion/field.hpp"

namespace pinion {

// Pointwise. Tensors broadcast as in NumPy, a 0-D field combines with any grid, float32 with float64 gives
// float64, and a number takes the element type of the fields beside it.

Field operator+(const Operand& a, const Operand& b);
Field operator-(const Operand& a, const Operand& b);
Field operator*(const Operand& a, const Operand& b);
Field operator/(const Operand& a, const Operand& b);
/// The remainder with the sign of `a`, as C's `fmod`.
Field operator%(const Operand& a, const Operand& b);
Field operator-(const Operand& x);

Field& operator+=(Field& a, const Operand& b);
Field& operator-=(Field& a, const Operand& b);
Field& operator*=(Field& a, const Operand& b);
Field& operator/=(Field& a, const Operand& b);

/// Comparisons give 1 or 0. With NaN only `!=` gives 1.
Field operator<(const Operand& a, const Operand& b);
Field operator<=(const Operand& a, const Operand& b);
Field operator>(const Operand& a, const Operand& b);
Field operator>=(const Operand& a, const Operand& b);
Field operator==(const Operand& a, const Operand& b);
Field operator!=(const Operand& a, const Operand& b);

/// `a` where `condition` is not 0, and `b` elsewhere.
Field where(const Operand& condition, const Operand& a, const Operand& b);

/// `min` and `max` pass NaN on. Their overloads on two fields keep `std::min` and `std::max` away.
Field min(const Operand& a, const Operand& b);
Field max(const Operand& a, const Operand& b);
Field min(const Field& a, const Field& b, Location at = Location());
Field max(const Field& a, const Field& b, Location at = Location());
/// The angle of the point (`x`, `y`).
Field atan2(const Operand& y, const Operand& x);
Field pow(const Operand& base, const Operand& exponent);

Field abs(const Field& x, Location at = Location());
Field floor(const Field& x, Location at = Location());
/// -1, 0 or 1; 0 for NaN.
Field signum(const Field& x, Location at = Location());
Field sq(const Field& x, Location at = Location());
Field sqrt(const Field& x, Location at = Location());
Field reciprocal(const Field& x, Location at = Location());
Field exp(const Field& x, Location at = Location());
Field log(const Field& x, Location at = Location());
Field sin(const Field& x, Location at = Location());
Field cos(const Field& x, Location at = Location());
Field tan(const Field& x, Location at = Location());
Field asin(const Field& x, Location at = Location());
Field acos(const Field& x, Location at = Location());
Field sinh(const Field& x, Location at = Location());
Field cosh(const Field& x, Location at = Location());
Field tanh(const Field& x, Location at = Location());

/// Rounds or widens to another element type.
Field cast(const Field& x, Element element, Location at = Location());

// Tensors.

/// Packs scalar fields of one type into a field of vectors.
Field vector_field(const std::vector<Field>& components, Location at = Location());
/// One component of a field of vectors.
Field vector_element(const Field& x, std::size_t index, Location at = Location());

// Neighbourhoods.

/// y(p) = x(p - offsets): content moves to higher indices. One offset for each grid axis.
Field shift(const Field& x, const Shape& offsets, Border border = Border::Zero, Location at = Location());
/// The sum of the two neighbours along each grid axis, less the centre once for each of them.
Field laplacian(const Field& x, Border border, Location at = Location());
/// y(p) = sum over k of filter(k) x(p + k - origin). The filter is a field of the same grid rank.
Field cross_correlate(const Field& x, const Field& filter, Border border, Location at = Location());
/// `cross_correlate` with the filter reversed.
Field convolve(const Field& x, const Field& filter, Border border, Location at = Location());

// Reductions over the grid, for each tensor element. The result is 0-D; NaN anywhere gives NaN.

Field field_reduce_sum(const Field& x, Location at = Location());
Field field_reduce_min(const Field& x, Location at = Location());
Field field_reduce_max(const Field& x, Location at = Location());

}  // namespace pinion
