#include "openmp_loops.hpp"

#include <cmath>

namespace pinion::bench {
namespace {

/// Calls `cell` with the positions of each cell and of its four neighbours.
template <class Cell>
void each_cell(const Grid& grid, Cell cell) {
  const std::int64_t rows = grid.rows;
  const std::int64_t last = grid.columns - 1;
  const bool wraps = grid.wraps;
#pragma omp parallel for firstprivate(cell)
  for (std::int64_t y = 0; y < rows; ++y) {
    const std::int64_t row = y * (last + 1);
    const std::int64_t up = (y > 0 ? y - 1 : wraps ? rows - 1 : y) * (last + 1);
    const std::int64_t down = (y + 1 < rows ? y + 1 : wraps ? 0 : y) * (last + 1);
    cell(row, up, down, wraps ? row + last : row, row + 1);
#pragma omp simd
    for (std::int64_t x = 1; x < last; ++x) cell(row + x, up + x, down + x, row + x - 1, row + x + 1);
    cell(row + last, up + last, down + last, row + last - 1, wraps ? row : row + last);
  }
}

inline float laplacian(const float* x, auto at, auto up, auto down, auto left, auto right) {
  return std::fma(-4.F, x[at], (x[up] + x[down]) + (x[left] + x[right]));
}

}  // namespace

void heat_loop(const Grid& grid, const float* const* fields, float* const* next) {
  each_cell(grid, [u = fields[0], next_u = next[0]](auto at, auto... neighbours) {
    next_u[at] = std::fma(0.2F, laplacian(u, at, neighbours...), u[at]);
  });
}

void gray_scott_loop(const Grid& grid, const float* const* fields, float* const* next) {
  each_cell(grid,
            [u = fields[0], v = fields[1], next_u = next[0], next_v = next[1]](auto at, auto... neighbours) {
              const float own_u = u[at];
              const float own_v = v[at];
              const float spread_u = std::fma(0.16F, laplacian(u, at, neighbours...), own_u);
              const float spread_v = std::fma(0.08F, laplacian(v, at, neighbours...), own_v);
              next_u[at] = std::fma(0.035F, 1 - own_u, std::fma(-(own_u * own_v), own_v, spread_u));
              next_v[at] = std::fma(-0.1F, own_v, std::fma(own_u * own_v, own_v, spread_v));
            });
}

}  // namespace pinion::bench
