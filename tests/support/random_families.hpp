#pragma once

#include <cstdint>

#include "pinion/graph.hpp"

namespace pinion::testing {

/// Two scalar fields of floats on one grid. `number` picks the family, modulo their count.
struct Draw {
  Graph g;
  Field a;
  Field b;
  Border border;
  std::uint64_t number;
};

inline constexpr int nearby_families = 12;
inline constexpr int far_families = 14;

// Each gives another such field, by exact operations.

/// It can fuse through time.
Field nearby_family(Draw draw);
Field far_family(Draw draw);

}  // namespace pinion::testing
