// Two chemicals react and diffuse: v feeds on u, and the fronts between them grow into spots and stripes.

#include "models/models.hpp"
#include "pinion/ops.hpp"

namespace pinion::app {
namespace {

/// A small square in every 64 rows and 96 columns, each row of them further along than the one above.
Field seeds(Graph& g, const Shape& grid) {
  const Field y = g.coordinate(grid, 0);
  const Field x = g.coordinate(grid, 1) + 37 * floor(y / 64);
  return 0.5 * (abs(y % 64 - 12) < 5) * (abs(x % 96 - 12) < 5);
}

}  // namespace

Graph gray_scott(const Start& start) {
  Graph g;
  const Field diffusion_u = g.parameter("diffusion_u", 0.16);
  const Field diffusion_v = g.parameter("diffusion_v", 0.08);
  const Field feed = g.parameter("feed", 0.04);
  const Field kill = g.parameter("kill", 0.06);

  const Field v = g.state("v", start.input ? g.constant(*start.input) : seeds(g, start.grid));
  const Field u = g.state("u", 1 - v);  // With u = 1 under a bright, noisy image, the steps would diverge.
  const Field reaction = u * v * v;
  u.next(u + diffusion_u * laplacian(u, Border::Cyclic) - reaction + feed * (1 - u));
  v.next(v + diffusion_v * laplacian(v, Border::Cyclic) + reaction - (feed + kill) * v);
  g.probe("total", field_reduce_sum(v));
  return g;
}

}  // namespace pinion::app
