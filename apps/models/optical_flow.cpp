// Horn and Schunck's optical flow, with a warp in every step. The second frame is the first under a known
// motion, which the flow recovers from the two frames alone.

#include <algorithm>

#include "models/models.hpp"
#include "models/scenery.hpp"
#include "pinion/ops.hpp"

namespace pinion::app {
namespace {

/// A turn about the centre, which moves the middle of the farther edges by one point.
Field unit_turn(Graph& g, const Shape& grid) {
  const Field y = g.coordinate(grid, 0) - 0.5 * (grid[0] - 1);
  const Field x = g.coordinate(grid, 1) - 0.5 * (grid[1] - 1);
  return vector_field({x, -y}) / (0.5 * std::ranges::max(grid));
}

}  // namespace

Graph optical_flow(const Start& start) {
  Graph g;
  const Field shift = vector_field({g.parameter("down", 0.5), g.parameter("right", 1)});
  const Field motion = shift + g.parameter("turn", 1.5) * unit_turn(g, start.grid);
  const Field smoothness = g.parameter("smoothness", 0.1);

  const Field first =
      g.state("first", start.input ? g.constant(*start.input) : 0.5 + 0.15 * clouds(g, start.grid, 3));
  const Field second = g.state("second", warp(first, motion));
  const Field flow = g.state("flow", g.full({start.grid, {2}}));

  // Smooth the flow, then move it along the image's gradient, which is all that a mismatch tells about.
  const Field smoothed = flow + 0.2 * laplacian(flow, Border::Clamp);
  const Field mismatch = warp(first, smoothed) - second;
  const Field gradient = central_gradient(second);
  flow.next(smoothed + mismatch * (gradient / (sq(smoothness) + dot(gradient, gradient))));

  g.probe("motion", motion);
  g.probe("error", mean(sqrt(reduce_sum(sq(flow - motion)))));
  return g;
}

}  // namespace pinion::app
