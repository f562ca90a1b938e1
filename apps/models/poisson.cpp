// The potential u of some charges in an earthed box. Each step is one iteration of conjugate gradients on
// screening * u - laplacian(u) = source, with u = 0 outside the grid.

#include "models/models.hpp"
#include "models/scenery.hpp"
#include "pinion/ops.hpp"

namespace pinion::app {
namespace {

Field dipole(Graph& g, const Shape& grid) {
  const auto charge_at = [&](double row, double column) {
    return exp(-sq(distance_from(g, grid, {row, column}) / 3));
  };
  return charge_at(0.4, 0.3) - charge_at(0.6, 0.7);
}

Field squared_norm(const Field& x) { return field_reduce_sum(sq(x)); }

}  // namespace

Graph poisson(const Start& start) {
  Graph g;
  const Field screening = g.parameter("screening", 0);
  const Field tolerance = g.parameter("tolerance", 1e-6);
  const auto apply = [&](const Field& x) { return screening * x - laplacian(x, Border::Zero); };
  constexpr double tiny = 1e-30;  // Smaller sums of squares lose their digits in float32.

  const Field source = g.state("source", start.input ? g.constant(*start.input) : dipole(g, start.grid));
  const Field u = g.state("u", start.grid);
  const Field remainder = g.state("remainder", source);
  const Field direction = g.state("direction", source);
  const Field misfit = g.state("misfit", squared_norm(source));

  // Once converged it stands still, since going on would end in 0 / 0.
  const Field goes_on = misfit > max(sq(tolerance) * squared_norm(source), tiny);
  const Field effect = apply(direction);
  const Field stride = where(goes_on, misfit / field_reduce_sum(direction * effect), 0);
  const Field new_remainder = remainder - stride * effect;
  const Field new_misfit = squared_norm(new_remainder);
  u.next(u + stride * direction);
  remainder.next(new_remainder);
  direction.next(new_remainder + where(goes_on, new_misfit / misfit, 0) * direction);
  misfit.next(new_misfit);

  g.probe("residual", sqrt(squared_norm(source - apply(u)) / max(squared_norm(source), tiny)));
  return g;
}

}  // namespace pinion::app
