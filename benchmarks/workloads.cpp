#include "workloads.hpp"

namespace pinion::bench {
namespace {

void heat(const std::vector<Field>& states, Border border) {
  const Field& u = states[0];
  u.next(u + 0.2F * laplacian(u, border));
}

void gray_scott(const std::vector<Field>& states, Border border) {
  const Field& u = states[0];
  const Field& v = states[1];
  const Field reaction = u * v * v;
  u.next(u + 0.16F * laplacian(u, border) - reaction + 0.035F * (1 - u));
  v.next(v + 0.08F * laplacian(v, border) + reaction - 0.1F * v);
}

}  // namespace

std::vector<Workload> workloads(bool for_cpu) {
  const Model heat_model{"heat", {"u"}, heat, heat_loop};
  const Model gray_scott_model{"gray_scott", {"u", "v"}, gray_scott, gray_scott_loop};
  const auto square = [&](int gpu_side) {
    return for_cpu ? Grid{gpu_side / 2, gpu_side / 2} : Grid{gpu_side, gpu_side};
  };
  const Grid odd{3001, 5003, false};
  const int steps = for_cpu ? 100 : 500;
  return {{"heat2d", heat_model, square(8192), steps},
          {"gray_scott", gray_scott_model, square(4096), steps},
          {"gray_scott_small", gray_scott_model, {256, 256}, 500},
          {"heat2d_odd", heat_model, odd, steps},
          {"gray_scott_odd", gray_scott_model, odd, steps}};
}

std::vector<float> initial_values(const Grid& grid, std::size_t field) {
  std::vector<float> values(grid.rows * grid.columns);
  for (std::size_t at = 0; at < values.size(); ++at) {
    auto hash = static_cast<std::uint32_t>(at + field * values.size()) * 0x9e3779b1U;
    hash = (hash ^ (hash >> 15)) * 0x85ebca6bU;
    values[at] = 0.2F + 0.3F * (static_cast<float>((hash ^ (hash >> 13)) >> 8) / 0x1p24F);
  }
  return values;
}

}  // namespace pinion::bench
