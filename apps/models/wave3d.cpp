// A pulse of sound spreads through a box whose opposite faces meet, and a slow ball in its way focuses it.

#include <algorithm>
#include <array>

#include "models/models.hpp"
#include "models/scenery.hpp"
#include "pinion/ops.hpp"

namespace pinion::app {
namespace {

Field eighth_order_laplacian(const Field& u) {
  constexpr std::array weights{-205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};
  Field total = 3 * weights[0] * u;
  for (int d = 1; d < std::ssize(weights); ++d) {
    const auto both_sides = [&](int layers, int rows, int columns) {
      return shift_cyclic(u, {layers, rows, columns}) + shift_cyclic(u, {-layers, -rows, -columns});
    };
    total += weights[d] * (both_sides(d, 0, 0) + both_sides(0, d, 0) + both_sides(0, 0, d));
  }
  return total;
}

}  // namespace

Graph wave3d(const Start& start) {
  Graph g;
  const Field speed = g.parameter("speed", 0.4);  // In points a step; stable up to 0.45.
  const Field lens_speed = g.parameter("lens_speed", 0.25);
  const Field pulse_width = g.parameter("pulse_width", 3);

  const Field in_lens = distance_from(g, start.grid, {0.5, 0.5, 0.6}) < std::ranges::min(start.grid) / 5;
  const Field speed_squared = sq(where(in_lens, lens_speed, speed));
  const Field pulse = exp(-sq(distance_from(g, start.grid, {0.5, 0.5, 0.25}) / pulse_width));

  const Field u = g.state("u", start.input ? g.constant(*start.input) : pulse);
  const Field curvature = eighth_order_laplacian(u);
  const Field before = g.state("before", u + 0.5 * speed_squared * curvature);  // So that it starts at rest.
  u.next(2 * u - before + speed_squared * curvature);
  before.next(u);
  // In this form the steps conserve it.
  g.probe("energy", 0.5 * field_reduce_sum(sq(u - before) / speed_squared - before * curvature));
  return g;
}

}  // namespace pinion::app
