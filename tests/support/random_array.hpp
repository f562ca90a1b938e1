#pragma once

#include <cmath>
#include <complex>
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

#include "pinion/array.hpp"

namespace pinion::testing {

/// Uniform values in [low, high), the same for a seed on every standard library. That goes for both parts of
/// a complex number. Integers are rounded down, and a bool is true in the range's upper half.
inline Array random_array(const FieldType& type, std::uint64_t seed, double low, double high) {
  std::mt19937_64 random(seed);
  const auto draw = [&] {
    const double fraction = std::ldexp(static_cast<double>(random() >> 11), -53);
    if (type.element == Element::Bool) return std::floor(2 * fraction);
    const double value = low + (high - low) * fraction;
    return is_integer(type.element) ? std::floor(value) : value;
  };
  if (is_complex(type.element)) {
    std::vector<std::complex<double>> values(type.count());
    for (std::complex<double>& value : values) value = {draw(), draw()};
    return Array(type.grid, type.tensor, std::move(values)).as(type.element);
  }
  std::vector<double> values(type.count());
  for (double& value : values) value = draw();
  return Array(type.grid, type.tensor, std::move(values)).as(type.element);
}

/// The same in a range that suits the element: [-1, 1) for floats, [-100, 100) for int32, and all of a byte.
inline Array random_array(const FieldType& type, std::uint64_t seed) {
  switch (type.element) {
    case Element::Int32: return random_array(type, seed, -100, 100);
    case Element::UInt8: return random_array(type, seed, 0, 256);
    case Element::Color: return random_array(type, seed, 0, 1);
    default: return random_array(type, seed, -1, 1);
  }
}

/// The same, from `low` up to 1.
inline Array random_array(const FieldType& type, std::uint64_t seed, double low) {
  return random_array(type, seed, low, 1);
}

}  // namespace pinion::testing
