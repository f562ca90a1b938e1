#pragma once

#include "pinion/field.hpp"

namespace pinion {

/// The sum of the products of two tensors of one shape, at each point.
Field dot(const Field& a, const Field& b, Location at = Location());
/// y(p) = sum over e of weights(p)[e] x(e). The grid of `x` is the tensor shape of `weights`.
Field cross_dot(const Field& weights, const Field& x, Location at = Location());
/// y(e) = sum over p of weights(p)[e] x(p).
Field reverse_cross_dot(const Field& weights, const Field& x, Location at = Location());
/// y(p, q) = a(p) b(q).
Field outer_product(const Field& a, const Field& b, Location at = Location());
/// Cog's sign for `outer_product`.
Field operator^(const Operand& a, const Operand& b);

/// A matrix times a vector or a matrix, at each point.
Field transform(const Field& matrices, const Field& x, Location at = Location());
/// NumPy's product of the grids of two scalar fields; a third axis, the first, is a batch. For fields of
/// tensors it is `transform`.
Field matmul(const Field& a, const Field& b, Location at = Location());

Field transpose_matrices(const Field& x, Location at = Location());
/// A vector becomes a matrix of one row.
Field transpose_vectors(const Field& x, Location at = Location());

Field invert_matrices(const Field& x, Location at = Location());
Field determinant(const Field& x, Location at = Location());
/// The vector or matrix y for which `matrices` y = `x`.
Field solve(const Field& matrices, const Field& x, Location at = Location());
/// The size of the ratio of the eigenvalues of 2x2 matrices.
Field condition_number(const Field& x, Location at = Location());

}  // namespace pinion
