#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

namespace pinion {

/// The number type of a field. Checkpoints hold these values: append only.
enum class Element : std::uint8_t {
  Float32,
  Float64,
  Float16,  ///< For storage: operators compute with it as float32.
  Int32,
  UInt8,
  Bool,
  Complex64,   ///< A pair of float32.
  Complex128,  ///< A pair of float64.
  Color,       ///< A channel: one byte that stands for byte / 255.
};

/// What a read outside the grid gives. Checkpoints hold these values: append only.
enum class Border : std::uint8_t {
  Zero,    ///< 0 0 | a b c d | 0 0
  Clamp,   ///< a a | a b c d | d d
  Cyclic,  ///< c d | a b c d | a b
  Mirror,  ///< c b | a b c d | c b
  Valid,   ///< Convolution only: just the points where the filter lies inside the grid.
  Full,    ///< Convolution only: every point where the filter touches the grid, with zeros outside.
};

/// Any integer type, so that `{rows, columns}` needs no casts.
struct Integer {
  template <std::integral T>
  Integer(T number) : value(static_cast<std::int64_t>(number)) {}

  std::int64_t value;
};

/// The lengths of some axes, slowest first: `{}`, `{n}`, `{rows, columns}`, `{layers, rows, columns}`.
class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<Integer> extents);
  Shape(std::vector<std::int64_t> extents) : extents_(std::move(extents)) {}

  std::size_t rank() const { return extents_.size(); }
  /// The product of the lengths; 1 for `{}`.
  std::int64_t count() const;
  std::int64_t operator[](std::size_t axis) const;
  const std::vector<std::int64_t>& extents() const { return extents_; }
  auto begin() const { return extents_.begin(); }
  auto end() const { return extents_.end(); }

  bool operator==(const Shape&) const = default;

 private:
  std::vector<std::int64_t> extents_;
};

/// A grid of 0 to 3 axes with one tensor of numbers at each point.
struct FieldType {
  Shape grid;
  Shape tensor;
  Element element = Element::Float32;

  /// The grid's axes, then the tensor's.
  Shape axes() const;
  std::int64_t count() const { return grid.count() * tensor.count(); }
  std::size_t bytes() const;

  bool operator==(const FieldType&) const = default;
};

/// The axes of `first`, then those of `second`.
Shape concatenate(const Shape& first, const Shape& second);
std::size_t size_of(Element element);
inline bool is_complex(Element element) {
  return element == Element::Complex64 || element == Element::Complex128;
}
/// Whether it is int32, uint8 or bool.
inline bool is_integer(Element element) { return element >= Element::Int32 && element <= Element::Bool; }

std::string to_string(Element element);
std::string to_string(Border border);
/// For example `{480, 640}`.
std::string to_string(const Shape& shape);
/// For example `float32{480, 640}`, or `float32{480, 640}x{3}` with a tensor.
std::string to_string(const FieldType& type);

}  // namespace pinion
