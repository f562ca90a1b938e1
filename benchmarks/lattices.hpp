#pragma once

#include <array>
#include <cstddef>

namespace pinion::bench {

/// How far a lattice Boltzmann population moves in a step along each axis, slowest first.
template <std::size_t Rank>
struct Direction {
  std::array<int, Rank> by;
  float weight;
};

// clang-format off
inline constexpr std::array<Direction<2>, 9> d2q9{{
    {{0, 0}, 4.F / 9},
    {{0, 1}, 1.F / 9},  {{1, 0}, 1.F / 9},   {{0, -1}, 1.F / 9},   {{-1, 0}, 1.F / 9},
    {{1, 1}, 1.F / 36}, {{1, -1}, 1.F / 36}, {{-1, -1}, 1.F / 36}, {{-1, 1}, 1.F / 36}}};

inline constexpr std::array<Direction<3>, 19> d3q19{{
    {{0, 0, 0}, 1.F / 3},
    {{0, 0, 1}, 1.F / 18}, {{0, 0, -1}, 1.F / 18},
    {{0, 1, 0}, 1.F / 18}, {{0, -1, 0}, 1.F / 18},
    {{1, 0, 0}, 1.F / 18}, {{-1, 0, 0}, 1.F / 18},
    {{0, 1, 1}, 1.F / 36}, {{0, -1, -1}, 1.F / 36}, {{0, 1, -1}, 1.F / 36}, {{0, -1, 1}, 1.F / 36},
    {{1, 0, 1}, 1.F / 36}, {{-1, 0, -1}, 1.F / 36}, {{1, 0, -1}, 1.F / 36}, {{-1, 0, 1}, 1.F / 36},
    {{1, 1, 0}, 1.F / 36}, {{-1, -1, 0}, 1.F / 36}, {{1, -1, 0}, 1.F / 36}, {{-1, 1, 0}, 1.F / 36}}};
// clang-format on

}  // namespace pinion::bench
