// The lid-driven cavity, by D2Q9 lattice Boltzmann in its incompressible, regularised form. There the nine
// populations follow from six moments, so only those are kept. The walls lie on the outermost points.

#include <array>

#include "models/models.hpp"
#include "pinion/ops.hpp"

namespace pinion::app {
namespace {

/// Density, momentum, and the momentum flux less the pressure.
struct Moments {
  Field density, y, x, yy, xx, yx;
};

/// How far a population moves in a step.
struct Direction {
  int y;
  int x;

  double weight() const { return (y == 0 ? 4 : 1) * (x == 0 ? 4 : 1) / 36.0; }
  double yy() const { return y * y - 1.0 / 3; }
  double xx() const { return x * x - 1.0 / 3; }
};

constexpr std::array<Direction, 9> directions{
    {{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}}};

/// The population that arrives at each point along `c`; 0 where it would come from outside.
Field streamed(const Moments& m, Direction c) {
  const Field flux = c.yy() * m.yy + c.xx() * m.xx + 2 * c.y * c.x * m.yx;
  return shift(c.weight() * (m.density + 3 * (c.y * m.y + c.x * m.x) + 4.5 * flux), {c.y, c.x});
}

}  // namespace

Graph cavity(const Start& start) {
  Graph g;
  const Field reynolds = g.parameter("reynolds", 100);
  const Field lid_speed = g.parameter("lid_speed", 0.2);  // In points a step; sound travels 0.58.
  const Field viscosity = lid_speed * (start.grid[1] - 1) / reynolds;
  const Field relaxation = 1 / (0.5 + 3 * viscosity);

  const Field one = g.full({start.grid}, 1);
  const Field zero = g.full({start.grid}, 0);
  const Field is_fluid = shift(one, {1, 1}) * shift(one, {-1, -1});
  // The two upper corners are at rest, or the lid would push fluid through the side walls.
  const Field lid = (1 - shift(one, {1, 0})) * shift(one, {0, 1}) * shift(one, {0, -1});
  const Field wall_velocity = vector_field({zero, lid});

  const Field density = g.state("density", zero);             // Less the 1 at rest, which would cost digits.
  const Field velocity = g.state("velocity", wall_velocity);  // In units of the lid's speed.
  const Field flux = g.state("flux", vector_field({zero, zero, zero}));

  const Field u = lid_speed * velocity;
  const Moments old{density,
                    vector_element(u, 0),
                    vector_element(u, 1),
                    vector_element(flux, 0),
                    vector_element(flux, 1),
                    vector_element(flux, 2)};

  Moments m{zero, zero, zero, zero, zero, zero};
  for (const Direction c : directions) {
    // A wall returns what ran into it, with a push if it moves.
    const Field bounced = streamed(old, {-c.y, -c.x}) + 6 * c.weight() * c.x * lid_speed * lid;
    const Field f = where(shift(one, {c.y, c.x}), streamed(old, c), bounced);
    m = {m.density + f,     m.y + c.y * f,     m.x + c.x * f,
         m.yy + c.yy() * f, m.xx + c.xx() * f, m.yx + c.y * c.x * f};
  }

  // Collisions keep density and momentum, and relax the flux towards its equilibrium.
  const Field new_velocity = where(is_fluid, vector_field({m.y, m.x}) * (1 / lid_speed), wall_velocity);
  const Field uy = lid_speed * vector_element(new_velocity, 0);
  const Field ux = lid_speed * vector_element(new_velocity, 1);
  const Field new_flux = vector_field({m.yy, m.xx, m.yx});
  density.next(m.density);
  velocity.next(new_velocity);
  flux.next(new_flux + relaxation * (vector_field({uy * uy, ux * ux, uy * ux}) - new_flux));

  g.probe("energy", 0.5 * mean(dot(velocity, velocity)));
  return g;
}

}  // namespace pinion::app
