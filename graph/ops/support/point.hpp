#pragma once

#include <optional>

#include "ops/support/term.hpp"
#include "pinion/field.hpp"

namespace pinion::ops {

/// Whether a body computes with numbers, or only moves them as they are stored.
enum class Work : std::uint8_t { Computes, Moves };

/// The body of an operator: what it computes at one position of its result. For a complex result it runs once
/// for each part: a complex field gives that part, and a real one is the same for both.
class Point : public ir::Builder {
 public:
  Point(const FieldType& result, const Shape& reduced, Work work);

  Term term(Value value) { return {this, value}; }
  /// In the type in which the result is computed.
  Term number(double value) { return term(literal(scalar_, value)); }
  Term integer(std::int64_t value) { return term(literal(Scalar::Int32, static_cast<double>(value))); }
  Term number_of(Value index) { return term(index).as(scalar_); }
  Term is_inside(Value index, std::int64_t extent) { return term(inside(index, extent)); }
  /// `real` or `imaginary`, whichever part this is.
  Term by_part(const Term& real, const Term& imaginary);

  /// `x` at indices for all its axes, which are in range, in its own working type.
  Term element(const Field& x, Values at);
  /// The same at any indices, under a border rule.
  Term element(const Field& x, Values at, Border border);
  /// These convert to the result's working type.
  Term value(const Field& x, const Values& at) { return element(x, at).as(scalar_); }
  Term value(const Field& x, const Values& at, Border border) { return element(x, at, border).as(scalar_); }

  /// `x` here, broadcast and converted to the result's working type.
  Term read(const Operand& x);
  /// `x` at some grid indices and this tensor position, under a border rule.
  Term read(const Field& x, const Values& at, Border border = Border::Clamp);
  /// Indices for all axes of `x`, which broadcasts to a field with these.
  Values broadcast(const Field& x, const Values& grid_at, const Values& tensor_at);

  /// The value of `x` at `at`, truncated, as an index for an axis of `extent`. It need not be in range.
  /// A far one may be brought nearer, to a place that reads the same under `border`.
  Value index_from(const Field& x, const Values& at, std::int64_t extent, Border border = Border::Clamp);
  Value index_from(const Term& number, std::int64_t extent);

  /// `number` as the result stores it.
  Value stored(const Term& number);

  const Values grid;
  const Values tensor;
  const Values all;  ///< The grid's axes, then the tensor's.
  const Values reduced;

 private:
  Value stored_element(const Field& x, Values at);

  Element element_;
  Work work_;
  Scalar scalar_;
};

Values joined(Values first, const Values& second);
/// The items from `begin` up to `end`.
Values part(const Values& values, std::size_t begin, std::size_t end = SIZE_MAX);
Shape part(const Shape& shape, std::size_t begin, std::size_t end = SIZE_MAX);

/// A shape with `extent(axis)` along each of `rank` axes.
template <class Extent>
Shape per_axis(std::size_t rank, Extent extent) {
  std::vector<std::int64_t> extents(rank);
  for (std::size_t axis = 0; axis < rank; ++axis) extents[axis] = extent(axis);
  return extents;
}

inline Shape with_extent(const Shape& shape, std::size_t axis, std::int64_t extent) {
  return per_axis(shape.rank(), [&](std::size_t k) { return k == axis ? extent : shape[k]; });
}

/// A type with these axes, and as many of them in its grid as `model` has.
inline FieldType with_axes(const FieldType& model, const Shape& axes) {
  return {part(axes, 0, model.grid.rank()), part(axes, model.grid.rank()), model.element};
}

}  // namespace pinion::ops
