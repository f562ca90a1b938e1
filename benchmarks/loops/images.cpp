#include "loops/loops.hpp"
#include "loops/rows.hpp"

namespace pinion::bench::loops {
namespace {

/// A row of the calling thread's own, with two more numbers at each end.
float* padded_row(int number, Index columns) {
  thread_local std::array<std::vector<float>, 2> rows;
  if (std::ssize(rows[number]) < columns + 4) rows[number].resize(columns + 4);
  return &rows[number][2];
}

void clamp_ends(float* row, Index columns) {
  row[-2] = row[-1] = row[0];
  row[columns + 1] = row[columns] = row[columns - 1];
}

struct Level {
  Rows<> grid;
  float* image;
  float* enhanced;
};

/// Blurs only what the coarser level keeps.
void reduce(const Level& fine, const Level& coarse) {
  const auto binomial = [](float a, float b, float c, float d, float e) {
    return std::fma(0.0625F, a + e, std::fma(0.25F, b + d, 0.375F * c));
  };
  coarse.grid.each([&](Index y, Index) {
    float* row = padded_row(0, fine.grid.columns);
    const float *top = fine.grid.in(fine.image, 2 * y - 2), *bottom = fine.grid.in(fine.image, 2 * y + 2);
    fine.grid.along<0>([=, mid = fine.grid.around(fine.image, 2 * y)](Index x, auto) {
      row[x] = binomial(top[x], mid[0][x], mid[1][x], mid[2][x], bottom[x]);
    });
    clamp_ends(row, fine.grid.columns);
    coarse.grid.along<0>([=, to = coarse.grid.out(coarse.image, y)](Index x, auto) {
      to[x] = binomial(row[2 * x - 2], row[2 * x - 1], row[2 * x], row[2 * x + 1], row[2 * x + 2]);
    });
  });
}

/// Writes `finish(pixel, enhanced pixel)` to the finer level.
void enhance(const Level& fine, const Level& coarse, auto finish) {
  const auto between = [](float nearer, float further) { return std::fma(0.25F, further - nearer, nearer); };
  fine.grid.each([&](Index y, Index) {
    const auto stretched = [&](int number, const float* field) {
      float* row = padded_row(number, coarse.grid.columns);
      const float *nearer = coarse.grid.in(field, y / 2),
                  *further = coarse.grid.in(field, y / 2 + (y % 2 * 2 - 1));
      coarse.grid.along<0>([=](Index x, auto) { row[x] = between(nearer[x], further[x]); });
      clamp_ends(row, coarse.grid.columns);
      return row;
    };
    const float *smooth = stretched(0, coarse.image), *base = stretched(1, coarse.enhanced);
    const auto pixel = [=, image = fine.grid.in(fine.image, y), to = fine.grid.out(fine.enhanced, y)](
                           Index half, int odd) {
      const Index x = 2 * half + odd, other = half + (2 * odd - 1);
      const float own = image[x], detail = own - between(smooth[half], smooth[other]);
      const float low = detail > -0.05F ? detail : -0.05F;
      to[x] =
          finish(own, std::fma(0.5F, low < 0.05F ? low : 0.05F, between(base[half], base[other]) + detail));
    };
    const Index pairs = fine.grid.columns / 2;
#pragma omp simd
    for (Index half = 0; half < pairs; ++half) {
      pixel(half, 0);
      pixel(half, 1);
    }
    if (fine.grid.columns % 2 == 1) pixel(pairs, 0);
  });
}

}  // namespace

void total_variation(HostFields& fields) {
  const Rows grid(fields);
  const float *all_py = fields.now(0), *all_px = fields.now(1), *image = fields.now(2);
  float *next_py = fields.spare(0), *next_px = fields.spare(1);
  grid.in_two_stages(
      1,
      [&](Index y, float* u) {
        grid.along([=, py = grid.around(all_py, y), px = grid.in(all_px, y), own = grid.in(image, y)](
                       Index x, auto at) { u[x] = own[x] + (py[1][x] - py[0][x]) + (px[x] - at(px, -1)); });
      },
      [&](Index y, auto u) {
        float *to_py = grid.out(next_py, y), *to_px = grid.out(next_px, y);
        grid.along([=, py = grid.in(all_py, y), px = grid.in(all_px, y)](Index x, auto at) {
          const float gy = u[2][x] - u[1][x], gx = at(u[1], 1) - u[1][x];
          const float norm = std::fma(1.2F, std::sqrt(gy * gy + gx * gx), 1.F);
          to_py[x] = std::fma(0.12F, gy, py[x]) / norm;
          to_px[x] = std::fma(0.12F, gx, px[x]) / norm;
        });
      });
  fields.advance(0);
  fields.advance(1);
}

void harris(HostFields& fields) {
  const Rows grid(fields);
  const Index columns = grid.columns;
  const float* image = fields.now(0);
  float* next = fields.spare(0);
  const auto gradients = [&](Index y, float* to) {
    grid.along([=, u = grid.around(image, y)](Index x, auto at) {
      const auto down = [&](int by) { return at(u[2], by) - at(u[0], by); };
      const auto across = [&](int row) { return at(u[row], 1) - at(u[row], -1); };
      to[x] = std::fma(2.F, down(0), down(-1)) + down(1);
      to[columns + x] = std::fma(2.F, across(1), across(0)) + across(2);
    });
  };
  const auto response = [&](Index y, auto g) {
    float *yy = g[1] + 2 * columns, *xx = yy + columns, *xy = xx + columns;
    grid.along<0>([=](Index x, auto) {
      const auto products = [&](Index a, Index b) {
        return std::fma(g[1][a], g[1][b], g[0][a] * g[0][b]) + g[2][a] * g[2][b];
      };
      const std::array sums{products(x, x), products(columns + x, columns + x), products(x, columns + x)};
      yy[x] = sums[0];
      xx[x] = sums[1];
      xy[x] = sums[2];
    });
    grid.along([=, own = grid.in(image, y), to = grid.out(next, y)](Index x, auto at) {
      const auto box = [&](const float* row) { return at(row, -1) + row[x] + at(row, 1); };
      const float a = box(xx), b = box(yy), c = box(xy);
      to[x] = std::fma(1e-5F, std::fma(-(0.04F * (a + b)), a + b, a * b - c * c), own[x]);
    });
  };
  grid.in_two_stages(5, gradients, response);  // Two planes of gradients, and room for three of sums.
  fields.advance(0);
}

void pyramid(HostFields& fields) {
  constexpr int coarsest = 3;
  std::vector<Level> levels{{Rows(fields), fields.now(0), fields.spare(0)}};
  for (int k = 1; k <= coarsest; ++k) {
    const Shape grid{(levels.back().grid.rows + 1) / 2, (levels.back().grid.columns + 1) / 2};
    float* image = fields.spare(k, grid.count());
    levels.push_back(
        {Rows(grid, fields.border), image, k == coarsest ? image : fields.spare(-k, grid.count())});
    reduce(levels[k - 1], levels[k]);
  }
  for (int k = coarsest - 1; k > 0; --k)
    enhance(levels[k], levels[k + 1], [](float, float enhanced) { return enhanced; });
  enhance(levels[0], levels[1],
          [](float own, float enhanced) { return std::fma(0.01F, enhanced - own, own); });
  fields.advance(0);
}

}  // namespace pinion::bench::loops
