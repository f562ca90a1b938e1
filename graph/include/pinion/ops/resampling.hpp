#pragma once

#include <cstdint>

#include "pinion/field.hpp"

namespace pinion {

/// y(p) = x(p - offsets): content moves to higher indices. One offset for each grid axis.
Field shift(const Field& x, const Shape& offsets, Border border = Border::Zero, Location at = Location());
Field shift_cyclic(const Field& x, const Shape& offsets, Location at = Location());
/// y(p) = x(p - offsets(p)), interpolated linearly. `offsets` has a component for each grid axis.
Field warp(const Field& x, const Operand& offsets, Border border = Border::Clamp, Location at = Location());
/// y(p) = x(p + origin) on `grid`, interpolated linearly. `origin` is a 0-D vector.
Field subfield(const Field& x, const Operand& origin, const Shape& grid, Border border = Border::Clamp,
               Location at = Location());

/// y(p) = x(factor p + phase), with no smoothing.
Field downsample(const Field& x, Integer factor = 2, Integer phase = 0, Location at = Location());
/// y(factor p + phase) = x(p), and 0 elsewhere.
Field upsample(const Field& x, Integer factor = 2, Integer phase = 0, Location at = Location());
/// y(p) = x(p / 2), rounded down.
Field supersample(const Field& x, Location at = Location());

enum class Interpolation : std::uint8_t { Nearest, Linear };

/// Resamples to `grid`, whose cells cover the same area. It does not smooth first.
Field resize(const Field& x, const Shape& grid, Interpolation interpolation = Interpolation::Linear,
             Location at = Location());

}  // namespace pinion
