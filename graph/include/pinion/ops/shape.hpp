#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "pinion/field.hpp"

namespace pinion {

/// A box: a range for each of the first axes. The others stay whole.
Field slice(const Field& x, const std::vector<Range>& ranges, Location at = Location());
/// Fixes the first grid axis, and drops it.
Field slice(const Field& x, Integer index, Location at = Location());
/// The same at a 0-D field's value, truncated and clamped.
Field slice(const Field& x, const Field& index, Location at = Location());
/// The corner of the grid at the origin.
Field trim(const Field& x, const Shape& grid, Location at = Location());
/// `x` with a box replaced by `value`: a number, a 0-D field, or a field on the box or on the whole grid.
Field assign(const Field& x, const std::vector<Range>& ranges, const Operand& value,
             Location at = Location());

/// Joins fields of one type along a new first grid axis.
Field stack(const std::vector<Field>& fields, Location at = Location());
/// Joins fields along one of their axes.
Field concat(const std::vector<Field>& fields, int axis = 0, Location at = Location());
/// fields[index], truncated; NaN if there is none.
Field select(const std::vector<Field>& fields, const Field& index, Location at = Location());

/// Packs scalar fields of one type into a field of vectors.
Field vector_field(const std::vector<Field>& components, Location at = Location());
Field complex_vector_field(const std::vector<Field>& components, Location at = Location());
/// Packs fields of vectors of one type as the rows of matrices.
Field matrix_field(const std::vector<Field>& rows, Location at = Location());
Field vector_element(const Field& x, std::size_t index, Location at = Location());
Field matrix_row(const Field& x, std::size_t index, Location at = Location());
/// y(p)[k] = x(p)[indices(p)[k]], truncated; NaN if there is none.
Field vector_elements(const Field& x, const Field& indices, Location at = Location());

/// The same numbers in the same order as `read` shows them.
Field reshape(const Field& x, const Shape& grid, const Shape& tensor = {}, Location at = Location());
/// Axis k of the result is axis order[k] of `x`. The grid keeps its count of axes.
Field permute_axes(const Field& x, const Shape& order, Location at = Location());
/// Reverses the order of the grid's axes.
Field transpose(const Field& x, Location at = Location());
/// Reverses the direction of some axes; by default the grid's.
Field flip(const Field& x, const Axes& axes = {}, Location at = Location());
/// Makes the whole of `x` the tensor at every point of `grid`.
Field replicate(const Field& x, const Shape& grid, Location at = Location());
/// Repeats `x` along a new grid axis.
Field spread(const Field& x, std::size_t axis, Integer length, Location at = Location());

/// Adds points before and after each grid axis.
Field pad(const Field& x, const Shape& before, const Shape& after, Border border = Border::Zero,
          Location at = Location());
/// Pads for an FFT: `x` stays at the origin, and what lies before it wraps round to the end.
Field expand(const Field& x, Border border, const Shape& grid, Location at = Location());
/// A grid with sides of `side` that holds, as a vector, that point of every window inside `x`.
Field subfields(const Field& x, Integer side, Location at = Location());

/// y(p) = x(indices[0](p), indices[1](p), ...), truncated. Axes without an index stay whole.
Field gather(const Field& x, const std::vector<Operand>& indices, Border border = Border::Clamp,
             Location at = Location());
/// `x` with each of `values` added at the grid point that `indices` name there, if there is one.
Field scatter_add(const Field& x, const std::vector<Operand>& indices, const Operand& values,
                  Location at = Location());

}  // namespace pinion
