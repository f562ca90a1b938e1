#include "loops/loops.hpp"
#include "loops/rows.hpp"

namespace pinion::bench::loops {
namespace {

void heat_2d(const Rows<>& grid, const float* field, float* next) {
  grid.each([&](Index y, Index) {
    grid.along([u = grid.around(field, y), to = grid.out(next, y)](Index x, auto at) {
      to[x] = std::fma(0.2F, laplacian_2d(u, at), u[1][x]);
    });
  });
}

void heat_3d(const Rows<>& grid, const float* field, float* next) {
  grid.each([&](Index y, Index z) {
    const float *front = grid.in(field, z - 1, y), *back = grid.in(field, z + 1, y);
    grid.along([=, u = grid.around(field, y, z), to = grid.out(next, y, z)](Index x, auto at) {
      const float neighbours = (front[x] + back[x]) + (u[0][x] + u[2][x]) + (at(u[1], -1) + at(u[1], 1));
      to[x] = std::fma(0.1F, std::fma(-6.F, u[1][x], neighbours), u[1][x]);
    });
  });
}

double sum_of_rows(const Rows<>& grid, auto row) {
  double total = 0;
#pragma omp parallel for reduction(+ : total)
  for (Index y = 0; y < grid.rows; ++y) total += row(y);
  return total;
}

}  // namespace

void heat(HostFields& fields) {
  (fields.grid.rank() == 2 ? heat_2d : heat_3d)(Rows(fields), fields.now(0), fields.spare(0));
  fields.advance(0);
}

void varying_heat(HostFields& fields) {
  const Rows<double> grid(fields);
  const double *field = fields.now<double>(0), *diffusivity = fields.now<double>(1);
  auto* next = fields.spare<double>(0);
  grid.each([&](Index y, Index) {
    grid.along([u = grid.around(field, y), k = grid.in(diffusivity, y), to = grid.out(next, y)](
                   Index x, auto at) { to[x] = std::fma(k[x], laplacian_2d(u, at), u[1][x]); });
  });
  fields.advance(0);
}

void gray_scott(HostFields& fields) {
  const Rows grid(fields);
  const float *all_u = fields.now(0), *all_v = fields.now(1);
  float *next_u = fields.spare(0), *next_v = fields.spare(1);
  grid.each([&](Index y, Index) {
    float *to_u = grid.out(next_u, y), *to_v = grid.out(next_v, y);
    grid.along([=, u = grid.around(all_u, y), v = grid.around(all_v, y)](Index x, auto at) {
      const float own_u = u[1][x], own_v = v[1][x];
      const float spread_u = std::fma(0.16F, laplacian_2d(u, at), own_u);
      const float spread_v = std::fma(0.08F, laplacian_2d(v, at), own_v);
      to_u[x] = std::fma(0.035F, 1 - own_u, std::fma(-(own_u * own_v), own_v, spread_u));
      to_v[x] = std::fma(-0.1F, own_v, std::fma(own_u * own_v, own_v, spread_v));
    });
  });
  fields.advance(0);
  fields.advance(1);
}

void cahn_hilliard(HostFields& fields) {
  const Rows grid(fields);
  const float* field = fields.now(0);
  float* next = fields.spare(0);
  grid.in_two_stages(
      1,
      [&](Index y, float* potential) {
        grid.along([=, c = grid.around(field, y)](Index x, auto at) {
          const float own = c[1][x];
          potential[x] = std::fma(-0.5F, laplacian_2d(c, at), std::fma(own * own, own, -own));
        });
      },
      [&](Index y, auto potential) {
        grid.along([=, c = grid.in(field, y), to = grid.out(next, y)](Index x, auto at) {
          to[x] = std::fma(0.02F, laplacian_2d(potential, at), c[x]);
        });
      });
  fields.advance(0);
}

/// In place. The operator is applied twice, which is cheaper than storing its result.
void conjugate_gradient(HostFields& fields) {
  const Rows grid(fields);
  float *solution = fields.now(0), *residual = fields.now(1), *direction = fields.now(2);
  const auto applied = [](const auto& p, auto at) {
    return std::fma(1e-6F, at(p[1], 0), -laplacian_2d(p, at));
  };
  if (fields.step == 0) {
    fields.carried = sum_of_rows(grid, [&](Index y) {
      return grid.sum_along([r = grid.in(residual, y)](Index x, auto) { return r[x] * r[x]; });
    });
  }
  const double rr = fields.carried;
  const double curvature = sum_of_rows(grid, [&](Index y) {
    return grid.sum_along(
        [=, p = grid.around(direction, y)](Index x, auto at) { return p[1][x] * applied(p, at); });
  });
  const auto alpha = static_cast<float>(rr / (curvature + 1e-20));
  fields.carried = sum_of_rows(grid, [&](Index y) {
    return grid.sum_along([=, p = grid.around(direction, y), r = grid.out(residual, y)](Index x, auto at) {
      r[x] = std::fma(-alpha, applied(p, at), r[x]);
      return r[x] * r[x];
    });
  });
  const auto beta = static_cast<float>(fields.carried / (rr + 1e-20));
  grid.each([&](Index y, Index) {
    float *u = grid.out(solution, y), *p = grid.out(direction, y);
    grid.along_once<0>([=, r = grid.in(residual, y)](Index x, auto) {
      u[x] = std::fma(alpha, p[x], u[x]);
      p[x] = std::fma(beta, p[x], r[x]);
    });
  });
}

}  // namespace pinion::bench::loops
