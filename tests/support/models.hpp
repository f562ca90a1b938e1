#pragma once

#include "pinion/graph.hpp"
#include "pinion/ops.hpp"
#include "support/checks.hpp"

namespace pinion::testing {

inline Field random_state(Graph& g, const std::string& name, const Shape& grid, const Shape& tensor = {}) {
  return g.state(name, random_array({grid, tensor}, name.back() + name.size(), 0.2, 0.5));
}

inline Graph heat(const Shape& grid, Border border = Border::Cyclic) {
  Graph g;
  const Field u = random_state(g, "u", grid);
  u.next(u + 0.1F * laplacian(u, border));
  return g;
}

inline Graph gray_scott(const Shape& grid, Border border = Border::Cyclic) {
  Graph g;
  const Field u = random_state(g, "u", grid);
  const Field v = random_state(g, "v", grid);
  const Field reaction = u * v * v;
  u.next(u + 0.16F * laplacian(u, border) - reaction + g.parameter("feed", 0.035) * (1 - u));
  v.next(v + 0.08F * laplacian(v, border) + reaction - 0.1F * v);
  g.probe("total", field_reduce_sum(v));
  return g;
}

}  // namespace pinion::testing
