#pragma once

#include "pinion/field.hpp"

namespace pinion {

// Differences. A gradient has a last tensor axis with a component for each grid axis.

/// The sum of the two neighbours along each grid axis, less the centre once for each of them.
Field laplacian(const Field& x, Border border, Location at = Location());
/// Every component is 0 at the last index of any axis.
Field forward_gradient(const Field& x, Location at = Location());
/// Every component is 0 at the first index of any axis.
Field backward_gradient(const Field& x, Location at = Location());
Field central_gradient(const Field& x, Border border = Border::Clamp, Location at = Location());
/// Minus the adjoint of `forward_gradient`.
Field backward_divergence(const Field& x, Location at = Location());

// Morphology, over the cells where a centred mask with odd sides is not 0.

Field local_max(const Field& x, const Operand& mask, Border border = Border::Clamp, Location at = Location());
Field local_min(const Field& x, const Operand& mask, Border border = Border::Clamp, Location at = Location());
/// The offset of the first extreme that lies inside the grid; zeros if no cell does.
Field local_max_position(const Field& x, const Operand& mask, Location at = Location());
Field local_min_position(const Field& x, const Operand& mask, Location at = Location());
/// `x` where no neighbour is greater, and 0 elsewhere.
Field non_maximum_suppression(const Field& x, Location at = Location());
/// `x` where it exceeds both samples at 1.3 (sin `angle`, cos `angle`) to either side, and 0 elsewhere.
Field oriented_non_maximum_suppression(const Field& x, const Field& angle, Location at = Location());

// Smoothing that keeps edges.

/// Over a window with odd sides of `side`.
Field median_filter(const Field& x, Integer side = 3, Border border = Border::Clamp,
                    Location at = Location());
/// The mean of the neighbours q, weighted by spatial(q - p) exp(-(x(p) - x(q))^2 / sigma^2).
Field bilateral_filter(const Field& x, const Operand& spatial, const Operand& sigma,
                       Border border = Border::Clamp, Location at = Location());
/// The running sum along each row of 1 + (spatial_sigma / range_sigma) |the step in x|.
Field domain_transform_rows(const Field& x, double spatial_sigma, double range_sigma,
                            Location at = Location());
/// The mean of the row's points whose `domain`, which must not fall along a row, is within `radius` of this
/// one's.
Field domain_filter_rows(const Field& x, const Field& domain, double radius, Location at = Location());
/// The same down each column. `domain` is transposed, as `domain_transform_rows(transpose(x), ...)` gives it.
Field domain_filter_columns(const Field& x, const Field& domain, double radius, Location at = Location());

}  // namespace pinion
