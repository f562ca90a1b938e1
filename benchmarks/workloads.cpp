#include "workloads.hpp"

#include <algorithm>
#include <cmath>

namespace pinion::bench {

std::vector<Workload> workloads(bool for_cpu, double scale) {
  std::vector<Workload> all;
  std::string group;
  const auto add = [&](const std::string& name, const std::string& model, const Shape& on_gpu,
                       const Shape& on_cpu, Border border, double gpu_target = 0, int steps = 120) {
    constexpr std::int64_t shortest_side = 16;  // The loops assume that a stencil's two ends never meet.
    std::vector<std::int64_t> sides;
    for (const std::int64_t side : for_cpu ? on_cpu : on_gpu)
      sides.push_back(std::max<std::int64_t>(shortest_side, std::llround(scale * side)));
    const double cpu_target = group == "core" && model != "lenia" ? 0.9 : 0;
    all.push_back(
        {name, group, &model_named(model), sides, border, steps, for_cpu ? cpu_target : gpu_target});
  };
  const auto square = [](int side) { return Shape{side, side}; };
  const auto cube = [](int side) { return Shape{side, side, side}; };
  const Shape odd{3001, 5003}, smaller_odd{1501, 2503};
  using enum Border;

  group = "core";
  add("heat2d", "heat", square(8192), square(4096), Cyclic, 6);
  add("gray_scott", "gray_scott", square(4096), square(2048), Cyclic, 4);
  add("gray_scott_small", "gray_scott", square(256), square(256), Cyclic, 2, 1000);
  add("heat3d", "heat", cube(512), cube(256), Cyclic, 3);
  add("wave3d", "wave", cube(512), cube(192), Cyclic, 1.6);
  add("lbm_d2q9", "d2q9", square(4096), square(1024), Cyclic, 3);
  add("tv_denoise", "total_variation", square(4096), square(2048), Clamp, 3);
  add("harris", "harris", square(4096), square(2048), Clamp, 6);
  add("cg_poisson", "conjugate_gradient", square(4096), square(2048), Cyclic, 1.3);
  add("lenia_fft", "lenia", square(2048), square(1024), Cyclic, 1.4);
  group = "extra";
  add("lbm_d3q19", "d3q19", cube(256), cube(96), Cyclic);
  add("heat2d_odd", "heat", odd, odd, Clamp);
  add("gray_scott_odd", "gray_scott", odd, odd, Clamp);
  group = "further";
  add("maxwell", "maxwell", {301, 403, 347}, {125, 151, 173}, Zero);
  add("shallow_water", "shallow_water", odd, smaller_odd, Zero);
  add("cahn_hilliard", "cahn_hilliard", {5003, 7001}, odd, Clamp);
  add("pyramid", "pyramid", {5003, 7001}, odd, Clamp);
  add("heat_float64", "varying_heat", odd, smaller_odd, Mirror);
  return all;
}

}  // namespace pinion::bench
