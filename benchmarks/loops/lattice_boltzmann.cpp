#include "lattices.hpp"
#include "loops/loops.hpp"
#include "loops/rows.hpp"

namespace pinion::bench::loops {
namespace {

/// The loops over directions and axes are unrolled, so that the lattice's numbers fold away. Sums start at
/// -0, which a compiler may drop, as it may not drop +0.
template <const auto& Lattice>
void collide(const auto& from, const auto& to, Index x, auto at) {
  constexpr std::size_t count = Lattice.size(), rank = Lattice[0].by.size();
  const auto add = [](float total, int sign, float term) {
    return sign > 0 ? total + term : sign < 0 ? total - term : total;
  };
  std::array<float, count> f;
  std::array<float, 3> velocity{-0.F, -0.F, -0.F};
  float density = -0.F;
#pragma GCC unroll 19
  for (std::size_t k = 0; k < count; ++k) {
    f[k] = at(from[k], -Lattice[k].by[rank - 1]);
    density += f[k];
#pragma GCC unroll 3
    for (std::size_t axis = 0; axis < rank; ++axis)
      velocity[axis] = add(velocity[axis], Lattice[k].by[axis], f[k]);
  }
#pragma GCC unroll 3
  for (std::size_t axis = 0; axis < rank; ++axis) velocity[axis] /= density;
  float speed_squared = velocity[0] * velocity[0] + velocity[1] * velocity[1];
  if constexpr (rank == 3) speed_squared = std::fma(velocity[2], velocity[2], speed_squared);
  const float base = std::fma(-1.5F, speed_squared, 1.F);
#pragma GCC unroll 19
  for (std::size_t k = 0; k < count; ++k) {
    float along = -0.F;
#pragma GCC unroll 3
    for (std::size_t axis = 0; axis < rank; ++axis) along = add(along, Lattice[k].by[axis], velocity[axis]);
    const float s = 3 * along;
    const float shape = k == 0 ? base : std::fma(0.5F * s, s, std::fma(3.F, along, base));
    to[k][x] = std::fma(0.9F, std::fma(Lattice[k].weight * density, shape, -f[k]), f[k]);
  }
}

template <const auto& Lattice>
void stream_and_collide(HostFields& fields) {
  constexpr int count = Lattice.size(), rank = Lattice[0].by.size();
  const Rows grid(fields);
  std::array<float*, count> now, next;
  for (int k = 0; k < count; ++k) {
    now[k] = fields.now(k);
    next[k] = fields.spare(k);
    fields.advance(k);
  }
  grid.each([&](Index y, Index z) {
    std::array<const float*, count> from;
    std::array<float*, count> to;
    for (int k = 0; k < count; ++k) {
      from[k] = grid.in(now[k], rank == 3 ? z - Lattice[k].by[0] : 0, y - Lattice[k].by[rank - 2]);
      to[k] = grid.out(next[k], y, z);
    }
    grid.along([=](Index x, auto at) { collide<Lattice>(from, to, x, at); });
  });
}

}  // namespace

void lattice_boltzmann_2d(HostFields& fields) { stream_and_collide<d2q9>(fields); }
void lattice_boltzmann_3d(HostFields& fields) { stream_and_collide<d3q19>(fields); }

}  // namespace pinion::bench::loops
