#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "loops/host_fields.hpp"

namespace pinion::bench {

using Index = std::int64_t;

/// Walks a 2-D or 3-D grid: rows in parallel, and along each a vectorised interior free of border logic.
template <class T = float>
class Rows {
 public:
  Rows(const Shape& grid, Border border)
      : layers(grid.rank() == 3 ? grid[0] : 1),
        rows(grid[grid.rank() - 2]),
        columns(grid[grid.rank() - 1]),
        border_(border),
        zeros_(border == Border::Zero ? columns : 0) {}
  explicit Rows(const HostFields& fields) : Rows(fields.grid, fields.border) {}

  /// A row to read, which may lie outside.
  const T* in(const T* field, Index z, Index y) const {
    z = source(z, layers);
    y = source(y, rows);
    return z < 0 || y < 0 ? zeros_.data() : field + (z * rows + y) * columns;
  }
  const T* in(const T* field, Index y) const { return in(field, 0, y); }
  /// The rows above, at and below `y`.
  std::array<const T*, 3> around(const T* field, Index y, Index z = 0) const {
    return {in(field, z, y - 1), in(field, z, y), in(field, z, y + 1)};
  }
  T* out(T* field, Index y, Index z = 0) const { return field + (z * rows + y) * columns; }

  /// Calls `row(y, z)`. In 3-D a band of rows goes through all layers, so that its neighbours stay in the
  /// cache.
  void each(auto row) const {
    const Index bands = layers == 1 ? rows : (rows + 31) / 32;
#pragma omp parallel for collapse(2)
    for (Index band = 0; band < bands; ++band)
      for (Index z = 0; z < layers; ++z)
        for (Index y = rows * band / bands, end = rows * (band + 1) / bands; y < end; ++y) row(y, z);
  }

  /// Calls `cell(x, at)`, in which `at(row, by)` reads `by` columns further along, up to `Reach`.
  template <int Reach = 1>
  [[gnu::flatten]] void along_once(auto cell) const {
    at_ends(Reach, cell);
    vectorised(Reach, columns - Reach, cell);
  }

  /// The same for a cell that may be repeated: one overlapping vector takes the place of a scalar remainder.
  template <int Reach = 1>
  [[gnu::flatten]] void along(auto cell) const {
    constexpr Index lanes = 16;
    const Index end = columns - Reach, left_over = end - Reach < lanes ? 0 : (end - Reach) % lanes;
    at_ends(Reach, cell);
    vectorised(Reach, end - left_over, cell);
    if (left_over > 0) vectorised(end - lanes, end, cell);
  }

  /// Adds up what `cell` returns, with a reach of 1.
  [[gnu::flatten]] T sum_along(auto cell) const {
    const Index last = columns - 1;
    T total = cell(0, near_border(0)) + cell(last, near_border(last));
#pragma omp simd reduction(+ : total)
    for (Index x = 1; x < last; ++x) total += cell(x, inside(x));
    return total;
  }

  /// Two dependent stages on a 2-D grid, whose intermediate stays in the cache. `first(y, to)` writes
  /// `planes` rows, one after another, and `second(y, from)` gets those above, at and below `y`.
  void in_two_stages(int planes, auto first, auto second) const {
#pragma omp parallel
    {
      const Index size = planes * columns;
      std::vector<T> memory(3 * size);
      std::array ring{memory.data(), memory.data() + size, memory.data() + 2 * size};
      Index ahead = -1;  // The row that `first` has yet to make.
#pragma omp for schedule(static)
      for (Index y = 0; y < rows; ++y) {
        for (ahead = std::max(ahead, y - 1); ahead <= y + 1; ++ahead) {
          ring = {ring[1], ring[2], ring[0]};
          if (const Index from = source(ahead, rows); from < 0) {
            std::fill_n(ring[2], size, 0);
          } else {
            first(from, ring[2]);
          }
        }
        second(y, ring);
      }
    }
  }

  const Index layers, rows, columns;

 private:
  /// Where a read at `at` comes from; -1 for a zero.
  Index source(Index at, Index length) const {
    if (at >= 0 && at < length) return at;
    switch (border_) {
      case Border::Cyclic: return at < 0 ? at + length : at - length;
      case Border::Clamp: return at < 0 ? 0 : length - 1;
      case Border::Mirror: return at < 0 ? -at : 2 * (length - 1) - at;
      default: return -1;
    }
  }

  void at_ends(int reach, auto cell) const {
    for (Index k = 0; k < reach; ++k) {
      cell(k, near_border(k));
      cell(columns - 1 - k, near_border(columns - 1 - k));
    }
  }
  static void vectorised(Index begin, Index end, auto cell) {
#pragma omp simd
    for (Index x = begin; x < end; ++x) cell(x, inside(x));
  }

  static auto inside(Index x) {
    return [x](const T* row, int by) { return row[x + by]; };
  }
  auto near_border(Index x) const {
    return [this, x](const T* row, int by) {
      const Index from = by == 0 ? x : source(x + by, columns);
      return from < 0 ? T{0} : row[from];
    };
  }

  Border border_;
  std::vector<T> zeros_;
};

/// Of the rows above, at and below a cell.
template <class Row>
auto laplacian_2d(const std::array<Row, 3>& u, auto at) {
  const auto own = at(u[1], 0);
  return std::fma(decltype(own){-4}, own, (at(u[0], 0) + at(u[2], 0)) + (at(u[1], -1) + at(u[1], 1)));
}

}  // namespace pinion::bench
