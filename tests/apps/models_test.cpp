#include <algorithm>
#include <numeric>

#include "apps/command.hpp"
#include "formats/bytes.hpp"
#include "pinion/formats.hpp"

namespace pinion::testing {
namespace {

using Models = Command;
using Plane = std::vector<double>;
using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

constexpr int rows = 23;
constexpr int columns = 41;
constexpr int points = rows * columns;

/// The position that lies `down` rows and `right` columns from `at`, on a torus.
int moved(int at, int down, int right) {
  return (at / columns + down + rows) % rows * columns + (at % columns + right + columns) % columns;
}

double laplacian_at(const Plane& x, int at) {
  return x[moved(at, -1, 0)] + x[moved(at, 1, 0)] + x[moved(at, 0, -1)] + x[moved(at, 0, 1)] - 4 * x[at];
}

double sum(const Plane& x) { return std::accumulate(x.begin(), x.end(), 0.0); }

Plane random_input(const std::filesystem::path& path) {
  const Array input = random_array({{rows, columns}}, 7, 0, 1);
  write_npy(path, input);
  return input.to_vector<double>();
}

TEST_F(Models, HeatMatchesAPlainLoop) {
  Plane u = random_input(folder / "in.npy");
  for (int step = 0; step < 19; ++step) {
    const Plane old = u;
    for (int at = 0; at < points; ++at) u[at] += 0.05 * laplacian_at(old, at);
  }
  succeed("run --set diffusion=0.05 heat --input in.npy --steps 19 --checkpoint c");
  EXPECT_THAT(exported("c", "u").to_vector<double>(), Pointwise(DoubleNear(1e-6), u));
  EXPECT_NEAR(exported("c", "total").at(0), sum(u), 1e-3);
}

TEST_F(Models, GrayScottMatchesAPlainLoop) {
  Plane v = random_input(folder / "in.npy");
  Plane u(points);
  for (int at = 0; at < points; ++at) u[at] = 1 - v[at];
  for (int step = 0; step < 29; ++step) {
    const Plane old_u = u;
    const Plane old_v = v;
    for (int at = 0; at < points; ++at) {
      const double reaction = u[at] * v[at] * v[at];
      u[at] += 0.16 * laplacian_at(old_u, at) - reaction + 0.03 * (1 - u[at]);
      v[at] += 0.08 * laplacian_at(old_v, at) + reaction - (0.03 + 0.055) * v[at];
    }
  }
  succeed("run gray-scott --input in.npy --steps 29 --set feed=0.03 --set kill=5.5e-2 --checkpoint c");
  EXPECT_THAT(exported("c", "u").to_vector<double>(), Pointwise(DoubleNear(1e-5), u));
  EXPECT_THAT(exported("c", "v").to_vector<double>(), Pointwise(DoubleNear(1e-5), v));
}

TEST_F(Models, LifeMatchesAPlainLoopUnderAnotherRule) {
  Plane cells = random_input(folder / "in.npy");
  for (double& cell : cells) cell = cell > 0.5;
  for (int step = 0; step < 11; ++step) {
    const Plane old = cells;
    for (int at = 0; at < points; ++at) {
      double neighbours = -old[at];
      for (int tap = 0; tap < 9; ++tap) neighbours += old[moved(at, tap / 3 - 1, tap % 3 - 1)];
      cells[at] = old[at] != 0 ? neighbours >= 1 && neighbours <= 4 : neighbours == 2;
    }
  }
  succeed(
      "run life --input in.npy --steps 11 --set birth=2 --set survive_min=1 --set survive_max=4 --checkpoint "
      "c");
  EXPECT_EQ(exported("c", "cells").to_vector<double>(), cells);
}

TEST_F(Models, AGliderFromAnImageCrossesTheEdge) {
  const auto glider = [](int travelled) {
    std::vector<float> cells(points);
    for (const int at : {1, columns + 2, 2 * columns, 2 * columns + 1, 2 * columns + 2}) {
      cells[moved(at, travelled, travelled)] = 1;
    }
    return Array({rows, columns}, cells);
  };
  write_png(folder / "glider.PNG", glider(0));
  EXPECT_THAT(succeed("run life --input glider.PNG --size 23x41 --steps 180 --checkpoint c").out,
              HasSubstr("population = 5\n"));
  EXPECT_TRUE(same_bits(exported("c", "cells"), glider(180 / 4)));
}

TEST_F(Models, TakesIntegersAsInput) {
  file_holding(folder / "in.npy", npy_bytes(npy_dictionary("<i2", "(1, 2)"), "0080fe7f"));
  succeed("run heat --input in.npy --steps 0 --checkpoint c");
  EXPECT_TRUE(same_bits(exported("c", "u"), Array({1, 2}, std::vector<float>{-32768, 32766})));
}

TEST_F(Models, HeatStartsFromADiscAndKeepsItsTotal) {
  succeed("run heat --size 23x41 --steps 5000 --checkpoint c");
  constexpr double points_within_radius_5 = 81;
  EXPECT_THAT(exported("c", "u").to_vector<double>(),
              ::testing::Each(DoubleNear(points_within_radius_5 / points, 1e-4)));
}

TEST_F(Models, GrayScottGrowsAPatternFromItsSeeds) {
  succeed("run gray-scott --size 64 --steps 5000 --checkpoint c");
  const Plane v = exported("c", "v").to_vector<double>();
  ASSERT_EQ(v.size(), 64 * 64);
  EXPECT_GT(std::ranges::count_if(v, [](double x) { return x > 0.25; }), 1000);
  EXPECT_GT(std::ranges::count_if(v, [](double x) { return x < 0.15; }), 500);
}

TEST_F(Models, LifeStartsFromASoup) {
  succeed("run life --size 23x41 --steps 0 --checkpoint c");
  EXPECT_NEAR(sum(exported("c", "cells").to_vector<double>()) / points, 1.0 / 3, 0.05);
}

}  // namespace
}  // namespace pinion::testing
