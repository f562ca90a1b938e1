#pragma once

#include <cstdint>

namespace pinion::bench {

struct Grid {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool wraps = true;  ///< Otherwise the borders are clamped.
};

// One step each, by hand: rows in parallel and a vectorised interior. They round as Pinion's operators do, so
// they are both the peer on a CPU and the reference for every device.

void heat_loop(const Grid& grid, const float* const* fields, float* const* next);
void gray_scott_loop(const Grid& grid, const float* const* fields, float* const* next);

}  // namespace pinion::bench
