#pragma once

#include <cstdint>

namespace pinion {

constexpr std::int64_t divide_up(std::int64_t value, std::int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
  return divide_up(value, multiple) * multiple;
}

/// The remainder that is never negative.
constexpr std::int64_t modulo(std::int64_t value, std::int64_t divisor) {
  return (value % divisor + divisor) % divisor;
}

/// The quotient that goes with `modulo`.
constexpr std::int64_t divide_down(std::int64_t value, std::int64_t divisor) {
  return (value - modulo(value, divisor)) / divisor;
}

}  // namespace pinion
