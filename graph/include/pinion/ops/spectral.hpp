#pragma once

#include <utility>

#include "pinion/field.hpp"

namespace pinion {

// Each tensor element is transformed on its own, over the whole grid, at any size.

/// Unscaled, with the mean's term at index 0.
Field fft(const Field& x, Location at = Location());
/// Divides by the count of points.
Field fft_inverse(const Field& x, Location at = Location());

/// The same, with a real and an imaginary field in place of a complex one.
std::pair<Field, Field> fft_ri(const Field& real, Location at = Location());
std::pair<Field, Field> fft_ri(const Field& real, const Field& imaginary, Location at = Location());
std::pair<Field, Field> fft_inverse_ri(const Field& real, const Field& imaginary, Location at = Location());

/// Along the last grid axis alone, or the one before it.
Field fft_rows(const Field& x, Location at = Location());
Field fft_columns(const Field& x, Location at = Location());
Field fft_inverse_rows(const Field& x, Location at = Location());
Field fft_inverse_columns(const Field& x, Location at = Location());

/// Of a real field: the first n / 2 + 1 terms of the last axis, which fix the others. It takes half the time.
Field rfft(const Field& x, Location at = Location());
/// The real field on `grid` whose `rfft` is `x`.
Field rfft_inverse(const Field& x, const Shape& grid, Location at = Location());

/// The orthonormal DCT-II.
Field dct(const Field& x, Location at = Location());
Field dct_inverse(const Field& x, Location at = Location());
/// The same, with the result transposed.
Field dct_transposed(const Field& x, Location at = Location());
Field dct_inverse_transposed(const Field& x, Location at = Location());

}  // namespace pinion
