#pragma once

#include <cstdint>
#include <functional>
#include <pinion/pinion.hpp>
#include <string>
#include <vector>

namespace pinion::bench {

/// An input on the host, with its borders clamped.
struct Image {
  double operator()(std::int64_t row, std::int64_t column, std::int64_t element = 0) const;
  std::int64_t rows() const { return array.grid()[0]; }
  std::int64_t columns() const { return array.grid()[1]; }

  Array array;
};

/// A position in a result: its grid's indices, or 0 where it has none, and the number at that point.
struct At {
  std::int64_t row = 0;
  std::int64_t column = 0;
  std::int64_t element = 0;
};

/// One operator on one or two square fields, which hold pseudo-random values in [0, 1).
struct OperatorCase {
  std::string family;
  std::string name;
  std::function<Field(const Field& a, const Field& b)> build;
  /// A plain formula for one number of the result. For a complex one, `element` counts the parts.
  std::function<double(const Image& a, const Image& b, At at)> expected;
  /// The fewest bytes that it must read, in sizes of one input. 0 if arithmetic bounds it, and not memory.
  double reads = 1;
  Element element = Element::Float32;
  Shape tensor;
  /// Divides the side of the grid.
  int shrink = 1;
  double tolerance = 1e-5;
};

/// The first is a plain copy, which the others are measured against.
std::vector<OperatorCase> operator_cases();

}  // namespace pinion::bench
