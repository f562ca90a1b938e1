// Bert Chan's Lenia: Life made continuous. A cell grows if the mean over a ring around it is near mu.

#include "models/models.hpp"
#include "models/scenery.hpp"
#include "pinion/ops.hpp"

namespace pinion::app {
namespace {

/// Weights that add up to 1, about the origin of a torus.
Field ring(Graph& g, const Shape& grid, const Field& radius) {
  const auto distance_along = [&](std::size_t axis) {
    const Field position = g.coordinate(grid, axis);
    return min(position, grid[axis] - position);
  };
  const Field r = sqrt(sq(distance_along(0)) + sq(distance_along(1))) / radius;
  const Field bump = where(r > 0 && r < 1, exp(4 - 1 / (r * (1 - r))), 0);
  return bump / max(field_reduce_sum(bump), 1e-30);  // A tiny ring may hold no cell.
}

}  // namespace

Graph lenia(const Start& start) {
  Graph g;
  const Field radius = g.parameter("radius", 13);
  const Field mu = g.parameter("mu", 0.15);
  const Field sigma = g.parameter("sigma", 0.017);
  const Field dt = g.parameter("dt", 0.1);

  const Field soup = mu * (1 + clouds(g, start.grid, 3));
  const Field cells = g.state("cells", clamp(start.input ? g.constant(*start.input) : soup, 0, 1));
  // The ring's spectrum depends on no state, so it is computed only when the radius changes.
  const Field neighbourhood = rfft_inverse(rfft(cells) * rfft(ring(g, start.grid, radius)), start.grid);
  const Field growth = 2 * exp(-0.5 * sq((neighbourhood - mu) / sigma)) - 1;
  cells.next(clamp(cells + dt * growth, 0, 1));
  g.probe("growth", growth);
  g.probe("mass", field_reduce_sum(cells));
  return g;
}

}  // namespace pinion::app
