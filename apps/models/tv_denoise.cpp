// Removes noise and keeps edges: Chambolle's projection finds the image u with the least
// |u - noisy|^2 / 2 + weight * (total variation of u).

#include "models/models.hpp"
#include "models/scenery.hpp"
#include "pinion/ops.hpp"

namespace pinion::app {

Graph tv_denoise(const Start& start) {
  Graph g;
  const Field weight = max(g.parameter("weight", 0.15), 1e-9);
  const Field noise = g.parameter("noise", start.input ? 0 : 0.1);
  const Field tau = g.parameter("tau", 0.24);  // Stable below 0.25.

  const Field original = start.input ? g.constant(*start.input) : test_card(g, start.grid);
  const Field noisy = g.state("noisy", original + noise * g.normal(start.grid, 1));
  const Field dual = g.state("dual", g.full({start.grid, {2}}));

  const Field denoised = noisy - weight * backward_divergence(dual);
  const Field gradient = forward_gradient(denoised);
  const Field steepness = sqrt(dot(gradient, gradient));
  const Field rate = tau / weight;
  dual.next((dual - rate * gradient) / (1 + rate * steepness));

  g.probe("denoised", denoised);
  g.probe("variation", field_reduce_sum(steepness));
  g.probe("error", sqrt(mean(sq(denoised - original))));
  return g;
}

}  // namespace pinion::app
