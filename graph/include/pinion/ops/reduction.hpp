#pragma once

#include "pinion/field.hpp"

namespace pinion {

// A NaN among the terms gives NaN. Positions go to the first NaN, and ties to the lowest index.

// Over the grid, for each tensor element. The result is 0-D.

Field field_reduce_sum(const Field& x, Location at = Location());
Field field_reduce_min(const Field& x, Location at = Location());
Field field_reduce_max(const Field& x, Location at = Location());
/// Exact; the mean of the middle two if the count is even.
Field field_reduce_median(const Field& x, Location at = Location());

// Over each tensor. The result is a scalar field.

Field reduce_sum(const Field& x, Location at = Location());
Field reduce_min(const Field& x, Location at = Location());
Field reduce_max(const Field& x, Location at = Location());

// Over each run of `factor` adjacent elements of a vector.

Field block_reduce_sum(const Field& x, Integer factor, Location at = Location());
Field block_reduce_min(const Field& x, Integer factor, Location at = Location());
Field block_reduce_max(const Field& x, Integer factor, Location at = Location());

// Along some axes, which the result lacks; by default all, as in NumPy.

Field sum(const Field& x, const Axes& axes = {}, Location at = Location());
Field amin(const Field& x, const Axes& axes = {}, Location at = Location());
Field amax(const Field& x, const Axes& axes = {}, Location at = Location());
Field mean(const Field& x, const Axes& axes = {}, Location at = Location());
/// The sum of squared distances from the mean, over the count less `correction`.
Field variance(const Field& x, const Axes& axes = {}, int correction = 0, Location at = Location());
Field median(const Field& x, const Axes& axes = {}, Location at = Location());
/// The row-major position within those axes, as an int32.
Field argmin(const Field& x, const Axes& axes = {}, Location at = Location());
Field argmax(const Field& x, const Axes& axes = {}, Location at = Location());

/// Running sums along one axis.
Field cumsum(const Field& x, int axis, Location at = Location());
/// How many numbers of `x` fall in each of `bins` equal parts of [low, high].
Field histogram(const Field& x, Integer bins, const Operand& low, const Operand& high,
                Location at = Location());

/// `x` over the sum of its magnitudes on the grid.
Field normalize_l1(const Field& x, Location at = Location());
/// `x` over the root of the sum of its squared magnitudes on the grid.
Field normalize_l2(const Field& x, Location at = Location());
/// 1 at the grid's maximum of each tensor element, and 0 elsewhere.
Field winner_take_all(const Field& x, Location at = Location());
/// The coordinates of that maximum, as a 0-D vector.
Field max_position(const Field& x, Location at = Location());

}  // namespace pinion
