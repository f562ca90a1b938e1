#include "pinion/field_type.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <functional>
#include <numeric>

#include "ir/fail.hpp"

namespace pinion {

Shape::Shape(std::initializer_list<Integer> extents) {
  for (const Integer extent : extents) extents_.push_back(extent.value);
}

std::int64_t Shape::count() const {
  return std::accumulate(begin(), end(), std::int64_t{1}, std::multiplies());
}

std::int64_t Shape::operator[](std::size_t axis) const {
  if (axis >= rank()) fail("Shape: {} has no axis {}", to_string(*this), axis);
  return extents_[axis];
}

Shape FieldType::axes() const { return concatenate(grid, tensor); }

std::size_t FieldType::bytes() const { return count() * size_of(element); }

Shape concatenate(const Shape& first, const Shape& second) {
  std::vector<std::int64_t> extents = first.extents();
  extents.insert(extents.end(), second.begin(), second.end());
  return extents;
}

std::size_t size_of(Element element) {
  constexpr std::array<std::size_t, 9> sizes = {4, 8, 2, 4, 1, 1, 8, 16, 1};
  return sizes.at(static_cast<std::size_t>(element));
}

std::string to_string(Element element) {
  constexpr std::array names = {"float32", "float64",   "float16",    "int32", "uint8",
                                "bool",    "complex64", "complex128", "color"};
  return element <= Element::Color ? names[static_cast<std::size_t>(element)] : "an unknown element";
}

std::string to_string(Border border) {
  switch (border) {
    case Border::Zero: return "Border::Zero";
    case Border::Clamp: return "Border::Clamp";
    case Border::Cyclic: return "Border::Cyclic";
    case Border::Mirror: return "Border::Mirror";
    case Border::Valid: return "Border::Valid";
    case Border::Full: return "Border::Full";
  }
  return "an unknown border";
}

std::string to_string(const Shape& shape) { return fmt::format("{{{}}}", fmt::join(shape, ", ")); }

std::string to_string(const FieldType& type) {
  return to_string(type.element) + to_string(type.grid) +
         (type.tensor.rank() == 0 ? "" : "x" + to_string(type.tensor));
}

}  // namespace pinion
