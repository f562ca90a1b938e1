#include "loops/loops.hpp"
#include "loops/rows.hpp"

namespace pinion::bench::loops {
namespace {

/// Adds `factor(y, z)(x)` times a curl to the three fields from `to` on, in place. The differences of the
/// three from `from` on are taken towards the neighbour at `Side`, and come out times `-Side`.
template <int Side>
void add_curl(const Rows<>& grid, HostFields& fields, int to, int from, auto factor) {
  const float *all_a = fields.now(from), *all_b = fields.now(from + 1), *all_c = fields.now(from + 2);
  const std::array targets{fields.now(to), fields.now(to + 1), fields.now(to + 2)};
  grid.each([&](Index y, Index z) {
    const float *a = grid.in(all_a, z, y), *b = grid.in(all_b, z, y), *c = grid.in(all_c, z, y);
    const float *a_y = grid.in(all_a, z, y + Side), *c_y = grid.in(all_c, z, y + Side);
    const float *b_z = grid.in(all_b, z + Side, y), *c_z = grid.in(all_c, z + Side, y);
    float *to_a = grid.out(targets[0], y, z), *to_b = grid.out(targets[1], y, z),
          *to_c = grid.out(targets[2], y, z);
    grid.along_once([=, factor_at = factor(y, z)](Index x, auto at) {
      const float k = factor_at(x);
      const float curl_a = (c[x] - c_y[x]) - (b[x] - at(b, Side));
      const float curl_b = (a[x] - at(a, Side)) - (c[x] - c_z[x]);
      const float curl_c = (b[x] - b_z[x]) - (a[x] - a_y[x]);
      to_a[x] = std::fma(k, curl_a, to_a[x]);
      to_b[x] = std::fma(k, curl_b, to_b[x]);
      to_c[x] = std::fma(k, curl_c, to_c[x]);
    });
  });
}

}  // namespace

/// The new values overwrite the oldest.
void wave(HostFields& fields) {
  const Rows grid(fields);
  const float *field = fields.now(0), *speeds = fields.now(2);
  float* oldest = fields.now(1);
  grid.each([&](Index y, Index z) {
    std::array<std::array<const float*, 4>, 4> rings{};
    for (int d = 1; d <= 4; ++d) {
      rings[d - 1] = {grid.in(field, z - d, y), grid.in(field, z + d, y), grid.in(field, z, y - d),
                      grid.in(field, z, y + d)};
    }
    const float *u = grid.in(field, z, y), *speed = grid.in(speeds, z, y);
    grid.along_once<4>([=, before = grid.out(oldest, y, z)](Index x, auto at) {
      const auto ring = [&](int d) {
        const auto& rows = rings[d - 1];
        return (rows[0][x] + rows[1][x]) + (rows[2][x] + rows[3][x]) + (at(u, -d) + at(u, d));
      };
      float curvature = -205.F / 24 * u[x] + 8.F / 5 * ring(1);
      curvature = std::fma(-1.F / 5, ring(2), curvature);
      curvature = std::fma(8.F / 315, ring(3), curvature);
      curvature = std::fma(-1.F / 560, ring(4), curvature);
      before[x] = std::fma(0.1F * speed[x], curvature, std::fma(2.F, u[x], -before[x]));
    });
  });
  fields.swap(0, 1);
}

void maxwell(HostFields& fields) {
  const Rows grid(fields);
  add_curl<-1>(grid, fields, 0, 3, [&, coefficient = fields.now(6)](Index y, Index z) {
    return [row = grid.in(coefficient, z, y)](Index x) { return row[x]; };
  });
  const float current = 0.1F * std::sin(0.3F * static_cast<float>(fields.step));
  for (float& e : std::span(grid.out(fields.now(2), 0, grid.layers / 2), grid.rows * grid.columns))
    e += current;
  add_curl<1>(grid, fields, 3, 0, [](Index, Index) { return [](Index) { return 0.5F; }; });
}

void shallow_water(HostFields& fields) {
  const Rows grid(fields);
  const float *surface = fields.now(0), *all_v = fields.now(1), *all_u = fields.now(2),
              *depth = fields.now(3);
  float *next_surface = fields.spare(0), *next_v = fields.spare(1), *next_u = fields.spare(2);
  const auto head_and_surface = [&](Index y, float* head) {
    const auto h = grid.around(surface, y), d = grid.around(depth, y), v = grid.around(all_v, y);
    grid.along([=, u = grid.in(all_u, y), new_h = head + grid.columns](Index x, auto at) {
      const auto water = [&](int row, int by) { return at(d[row], by) + at(h[row], by); };
      const float own = water(1, 0);
      const float down = std::fma(v[1][x], own + water(2, 0), -(v[0][x] * (water(0, 0) + own)));
      const float across = std::fma(u[x], own + water(1, 1), -(at(u, -1) * (water(1, -1) + own)));
      const float mid_v = v[1][x] + v[0][x], mid_u = u[x] + at(u, -1);
      new_h[x] = std::fma(-0.125F, down + across, h[1][x]);
      head[x] = std::fma(0.125F, mid_v * mid_v + mid_u * mid_u, new_h[x]);
    });
  };
  const auto velocities = [&](Index y, auto head) {
    float *to_h = grid.out(next_surface, y), *to_v = grid.out(next_v, y), *to_u = grid.out(next_u, y);
    const auto v = grid.around(all_v, y), u = grid.around(all_u, y);
    grid.along([=, new_h = head[1] + grid.columns](Index x, auto at) {
      to_v[x] = std::fma(0.02F, laplacian_2d(v, at), std::fma(-0.25F, head[2][x] - head[1][x], v[1][x]));
      to_u[x] = std::fma(0.02F, laplacian_2d(u, at), std::fma(-0.25F, at(head[1], 1) - head[1][x], u[1][x]));
      to_h[x] = new_h[x];
    });
    to_u[grid.columns - 1] = 0;
    if (y == grid.rows - 1) std::fill_n(to_v, grid.columns, 0);
  };
  grid.in_two_stages(2, head_and_surface, velocities);
  for (int field = 0; field < 3; ++field) fields.advance(field);
}

}  // namespace pinion::bench::loops
