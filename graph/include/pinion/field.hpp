#pragma once

#include <complex>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "pinion/array.hpp"
#include "pinion/error.hpp"
#include "pinion/field_type.hpp"

namespace pinion {

namespace ir {
struct Dataflow;
}

/// A small handle on a value in a graph. It holds no data.
class Field {
 public:
  /// An empty handle, to be assigned later.
  Field() = default;

  FieldType type() const;
  Shape grid() const { return type().grid; }
  Shape tensor() const { return type().tensor; }
  Element element() const { return type().element; }

  /// Declares that this state takes `value` in the next step. All states change together.
  void next(const Field& value, Location at = Location()) const;

 private:
  friend struct ir::Access;

  std::shared_ptr<ir::Dataflow> graph_;
  std::uint32_t node_ = 0;
};

/// A field, a number or constant host data given to an operator. It records where the call stands.
struct Operand {
  Operand(Field value, Location where = Location()) : field(std::move(value)), at(where) {}

  template <class T>
    requires std::is_arithmetic_v<T>
  Operand(T value, Location where = Location())
      : number(static_cast<double>(value)),
        kind(std::is_integral_v<T> ? Element::Int32 : Element::Float32),
        at(where) {}

  template <class T>
  Operand(std::complex<T> value, Location where = Location())
      : number(value.real()), imaginary(value.imag()), kind(Element::Complex64), at(where) {}

  Operand(Array value, Location where = Location()) : array(std::move(value)), at(where) {}

  /// It acts as a 0-D field of vectors.
  template <Number T>
  Operand(const std::vector<T>& values, Location where = Location())
      : Operand(Array({}, {values.size()}, values), where) {}

  std::optional<Field> field;
  std::optional<Array> array;
  double number = 0;
  double imaginary = 0;
  /// The narrowest element that computes with such a number.
  Element kind = Element::Float32;
  Location at;
};

/// Some axes of a field, counted as `read` shows them: the grid's, then the tensor's. -1 is the last.
struct Axes {
  /// The operator's own default.
  Axes() = default;
  template <std::integral T>
  Axes(T axis) : numbers(Shape{axis}) {}
  Axes(std::initializer_list<Integer> axes) : numbers(Shape(axes)) {}

  std::optional<Shape> numbers;
};

/// The indices from `begin` up to but not including `end`. A negative one counts from the axis's end.
struct Range {
  /// The whole axis.
  Range() = default;
  Range(Integer first, Integer beyond, Integer stride = 1)
      : begin(first.value), end(beyond.value), step(stride.value) {}

  /// From `first` to the axis's end.
  static Range from(Integer first) {
    Range range;
    range.begin = first.value;
    return range;
  }

  std::int64_t begin = 0;
  std::optional<std::int64_t> end;
  std::int64_t step = 1;
};

}  // namespace pinion
