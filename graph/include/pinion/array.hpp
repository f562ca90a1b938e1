#pragma once

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "pinion/field_type.hpp"

namespace pinion {

namespace ir {
struct Access;
}

template <class T>
inline constexpr std::optional<Element> element_of = std::nullopt;
// clang-format off
template <> inline constexpr std::optional<Element> element_of<float> = Element::Float32;
template <> inline constexpr std::optional<Element> element_of<double> = Element::Float64;
template <> inline constexpr std::optional<Element> element_of<std::int32_t> = Element::Int32;
template <> inline constexpr std::optional<Element> element_of<std::uint8_t> = Element::UInt8;
template <> inline constexpr std::optional<Element> element_of<bool> = Element::Bool;
template <> inline constexpr std::optional<Element> element_of<std::complex<float>> = Element::Complex64;
template <> inline constexpr std::optional<Element> element_of<std::complex<double>> = Element::Complex128;
// clang-format on

/// A C++ type that is one of the element types.
template <class T>
concept Number = element_of<T>.has_value();

/// Immutable host data: row-major, grid axes then tensor axes. Copies share the values.
class Array {
 public:
  template <Number T>
  Array(Shape grid, std::vector<T> values) : Array(std::move(grid), Shape{}, std::move(values)) {}

  template <Number T>
  Array(Shape grid, Shape tensor, std::vector<T> values)
      : type_{std::move(grid), std::move(tensor), *element_of<T>} {
    check(values.size());
    if constexpr (std::same_as<T, bool>) {
      keep(std::vector<std::uint8_t>(values.begin(), values.end()));
    } else {
      keep(std::move(values));
    }
  }

  /// Makes an array of `type` whose bytes are written by `fill(std::span<std::byte>)`.
  template <class Fill>
  static Array filled_by(const FieldType& type, Fill&& fill) {
    Array array(type);
    array.check(type.count());
    fill(array.allocate());
    return array;
  }

  const FieldType& type() const { return type_; }
  const Shape& grid() const { return type_.grid; }
  const Shape& tensor() const { return type_.tensor; }
  Element element() const { return type_.element; }

  /// Copies the values out, converted to `T` as `as` does.
  template <Number T>
  std::vector<T> to_vector() const {
    const Array converted = as(*element_of<T>);
    const auto* first = static_cast<const T*>(converted.values_.get());
    return std::vector<T>(first, first + type_.count());
  }

  /// The value at a row-major position. It must be real.
  double at(std::size_t position) const;
  std::span<const std::byte> bytes() const {
    return {static_cast<const std::byte*>(values_.get()), type_.bytes()};
  }

  /// The same values, converted as `cast` converts a field's.
  Array as(Element element) const;
  /// The same values, with the first `rank` axes as the grid and the others as the tensor.
  Array with_grid_rank(std::size_t rank) const;

 private:
  friend struct ir::Access;

  explicit Array(FieldType type) : type_(std::move(type)) {}
  void check(std::size_t count) const;
  /// Zeros, to be filled.
  std::span<std::byte> allocate();

  template <class T>
  void keep(std::vector<T> values) {
    const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
    values_ = {owner, owner->data()};
  }

  FieldType type_;
  std::shared_ptr<const void> values_;
};

}  // namespace pinion
