#pragma once

#include "pinion/field.hpp"

namespace pinion {

/// Floats round to nearest; integers truncate and saturate, and NaN gives 0; bool is whether `x` is not 0.
Field cast(const Field& x, Element element, Location at = Location());

Field complex(const Field& real, Location at = Location());
Field complex(const Operand& real, const Operand& imaginary);
Field polar_complex(const Operand& magnitude, const Operand& phase);
Field real_part(const Field& x, Location at = Location());
Field imaginary_part(const Field& x, Location at = Location());
Field magnitude(const Field& x, Location at = Location());
Field phase(const Field& x, Location at = Location());
Field conjugate(const Field& x, Location at = Location());

/// These take three channels, or four with alpha last, and give a scalar field.
Field red(const Field& x, Location at = Location());
Field green(const Field& x, Location at = Location());
Field blue(const Field& x, Location at = Location());
/// By Rec. 601.
Field luminance(const Field& x, Location at = Location());
Field color_field(const Field& red, const Field& green, const Field& blue, Location at = Location());
/// From a scalar field, as grey, or from three channels.
Field color_field(const Field& x, Location at = Location());

// Cog's conversions. Each checks the tensor's order.

Field to_color_field(const Field& x, Location at = Location());
Field to_scalar_field(const Field& x, Location at = Location());
/// Colour becomes float32.
Field to_vector_field(const Field& x, Location at = Location());
Field to_matrix_field(const Field& x, Location at = Location());
Field to_complex_field(const Field& x, Location at = Location());
Field to_complex_vector_field(const Field& x, Location at = Location());
Field to_generic_complex_field(const Field& x, Location at = Location());

/// Whether a point holds at most four real numbers or one complex. No operator depends on it.
bool is_small_tensor_field(const Field& x);
bool is_big_tensor_field(const Field& x);

}  // namespace pinion
