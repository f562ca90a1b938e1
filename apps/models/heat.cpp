// Heat spreads over a plate whose opposite edges meet, so that its total never changes.

#include <algorithm>

#include "models/models.hpp"
#include "pinion/ops.hpp"

namespace pinion::app {
namespace {

Field hot_disc(Graph& g, const Shape& grid) {
  const Field y = g.coordinate(grid, 0) - grid[0] / 2;
  const Field x = g.coordinate(grid, 1) - grid[1] / 2;
  const std::int64_t radius = std::min(grid[0], grid[1]) / 4;
  return sq(y) + sq(x) <= radius * radius;
}

}  // namespace

Graph heat(const Start& start) {
  Graph g;
  const Field diffusion = g.parameter("diffusion", 0.2);  // Stable up to 0.25.

  const Field u = g.state("u", start.input ? g.constant(*start.input) : hot_disc(g, start.grid));
  u.next(u + diffusion * laplacian(u, Border::Cyclic));
  g.probe("total", field_reduce_sum(u));
  return g;
}

}  // namespace pinion::app
