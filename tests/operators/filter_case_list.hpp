#pragma once

#include <string>
#include <utility>
#include <vector>

#include "case_list.hpp"

/// A case's `build`, from an expression of its input fields `x[0]`, `x[1]`...
#define BUILD(...) [=](const ::pinion::testing::Fields& x) -> ::pinion::Field { return __VA_ARGS__; }

namespace pinion::testing {

/// Where a case runs besides the interpreter, and how a device's result must compare.
enum class Device : std::uint8_t { None, SameBits, Close };

inline Device device_if(bool runs, Device how = Device::SameBits) { return runs ? how : Device::None; }

/// Adds cases that have names of their own, for loops over arguments which an expression's text would not
/// show.
class FilterCases {
 public:
  explicit FilterCases(std::vector<Case>& cases) : cases_(cases) {}

  void operator()(std::string name, std::vector<Array> inputs, std::function<Field(const Fields&)> build,
                  std::string reference, const FieldType& type, double tolerance = 0,
                  Device device = Device::None) const {
    for (const Array& input : inputs) name += " " + to_string(input.type());
    cases_.push_back({std::move(name), std::move(inputs), std::move(build), std::move(reference),
                      to_string(type), tolerance, device != Device::Close, device != Device::None});
  }

 private:
  std::vector<Case>& cases_;
};

inline Array noise(const Shape& grid, const Shape& tensor = {}, Element element = Element::Float32,
                   std::uint64_t seed = 1) {
  return random_array({grid, tensor, element}, seed);
}

/// Noise for a second input, unrelated to the first.
inline Array other_noise(const Shape& grid, const Shape& tensor = {}, Element element = Element::Float32) {
  return noise(grid, tensor, element, 2);
}

/// Whole numbers from -2 to 2, so that many are equal.
inline Array ties(const Shape& grid, const Shape& tensor = {}, Element element = Element::Float32) {
  return random_array({grid, tensor, Element::Int32}, 3, -2, 3).as(element);
}

inline Array numbers(const Shape& grid, const Shape& tensor, std::vector<double> values,
                     Element element = Element::Float32) {
  return Array(grid, tensor, std::move(values)).as(element);
}

inline Array repeated(double value, const Shape& grid, const Shape& tensor = {}) {
  return numbers(grid, tensor, std::vector(grid.count() * tensor.count(), value));
}

/// A real array with `value` at some row-major positions.
inline Array planted(const Array& array, double value, const std::vector<std::size_t>& positions) {
  std::vector<double> values = array.to_vector<double>();
  for (const std::size_t position : positions) values.at(position) = value;
  return numbers(array.grid(), array.tensor(), std::move(values), array.element());
}

/// An element type, and those that docs/reductions.md and docs/filters.md give to results made from it.
struct Promotion {
  Element given;
  Element sum;
  Element fraction;
};

inline const std::vector<Promotion> promotions = {
    {Element::Float64, Element::Float64, Element::Float64},
    {Element::Float16, Element::Float32, Element::Float32},
    {Element::Int32, Element::Int32, Element::Float32},
    {Element::UInt8, Element::Int32, Element::Float32},
    {Element::Bool, Element::Int32, Element::Float32},
    {Element::Color, Element::Float32, Element::Float32},
    {Element::Complex64, Element::Complex64, Element::Complex64},
    {Element::Complex128, Element::Complex128, Element::Complex128},
};

inline const std::vector<Border> same_size_borders = {Border::Zero, Border::Clamp, Border::Cyclic,
                                                      Border::Mirror};

/// The tolerance for a result of `element` that is a few roundings away from the reference.
inline double few_roundings(Element element) {
  if (is_integer(element)) return 0;
  if (element == Element::Color) return 1.0 / 128;  // One step of a byte, in an image that is half bright.
  return element == Element::Float64 || element == Element::Complex128 ? 1e-13 : 2e-6;
}

/// Python for the numbers that an input of `element` stands for.
inline std::string meant(Element element, const std::string& input = "a") {
  return element == Element::Color ? "(" + input + " / 255)" : "widest(" + input + ")";
}

inline std::string python(Border border) { return "'" + to_string(border) + "'"; }

inline std::string python(const Shape& shape) {
  std::string tuple = "(";
  for (const std::int64_t number : shape) tuple += std::to_string(number) + ",";
  return tuple + ")";
}

}  // namespace pinion::testing
