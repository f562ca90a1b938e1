#pragma once

#include <cstdint>

#include "pinion/field.hpp"

namespace pinion {

enum class Method : std::uint8_t {
  Automatic,  ///< Direct, separable or by FFT: whichever a fixed rule on the shapes expects to be fastest.
  Direct,
  Fft,
};

struct Filtering {
  /// First puts this many, less one, zeros after each point of the input.
  std::int64_t upsample_input = 1;
  /// Keeps the outputs at multiples of this.
  std::int64_t downsample_output = 1;
  Method method = Method::Automatic;
};

/// y(p) = sum over k of filter(k) x(p + k - origin). The filter has as many grid axes as `x`.
Field cross_correlate(const Field& x, const Operand& filter, Border border, const Filtering& filtering = {},
                      Location at = Location());
/// `cross_correlate` with the filter reversed.
Field convolve(const Field& x, const Operand& filter, Border border, const Filtering& filtering = {},
               Location at = Location());

/// Runs one 1-D filter along each row of a 2-D field, then another down each column.
Field cross_correlate_separable(const Field& x, const Operand& row_filter, const Operand& column_filter,
                                Border border, Location at = Location());
Field convolve_separable(const Field& x, const Operand& row_filter, const Operand& column_filter,
                         Border border, Location at = Location());
/// The filter reaches 4 `sigma` along each grid axis.
Field gaussian_blur(const Field& x, double sigma, Border border = Border::Clamp, Location at = Location());

/// Correlates a scalar field with each tensor of `filters`, and gives a vector of the results.
Field cross_correlate_bank(const Field& x, const Operand& filters, Border border, Location at = Location());

// Frames: `x` holds B images of P channels, as vectors with plane b P + i. B is `batch`.

/// y[(b F + f) P + i] is x[b P + i] correlated with filters[f P + i].
Field project_frame(const Field& x, const Field& filters, Border border, const Filtering& filtering = {},
                    Integer batch = 1, Location at = Location());
/// y[(b F + f) P + i] is x[b P + i] convolved with filters[i F + f].
Field back_project_frame(const Field& x, const Field& filters, Border border, const Filtering& filtering = {},
                         Integer batch = 1, Location at = Location());
/// y[(f P + i) B + b] is x[b P + i] correlated with filters[b F + f]. Upsampling applies to the filters.
Field cross_correlate_filter_adjoint(const Field& x, const Field& filters, Border border,
                                     const Filtering& filtering = {}, Integer batch = 1,
                                     Location at = Location());
Field convolve_filter_adjoint(const Field& x, const Field& filters, Border border,
                              const Filtering& filtering = {}, Integer batch = 1, Location at = Location());

}  // namespace pinion
