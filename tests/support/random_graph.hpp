#pragma once

#include <cstdint>

#include "pinion/graph.hpp"

namespace pinion::testing {

enum class Reads : std::uint8_t {
  Nearby,    ///< The graph can fuse through time.
  Anywhere,  ///< With reductions, far shifts, large tensors, and filters that change the grid.
};

/// Several states of any element on `grid`, with operators of every family, mixed borders, parameters and
/// probes. It uses only exact arithmetic, and its values stay finite and varied.
Graph random_graph(std::uint64_t seed, const Shape& grid, Reads reads);

}  // namespace pinion::testing
