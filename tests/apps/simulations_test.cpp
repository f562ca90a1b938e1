#include <algorithm>
#include <numbers>

#include "apps/command.hpp"
#include "pinion/formats.hpp"

namespace pinion::testing {
namespace {

using Wave3d = Command;
using Lenia = Command;
using Poisson = Command;
using Values = std::vector<double>;
using ::testing::DoubleNear;
using ::testing::Pointwise;

constexpr int rows = 40;
constexpr int columns = 48;
constexpr int points = rows * columns;

TEST_F(Wave3d, AStandingWaveHasTheFrequencyOfTheContinuum) {
  constexpr double turn = 2 * std::numbers::pi;
  constexpr double speed = 0.3;
  constexpr int steps = 50;
  Values wave;
  for (int layer = 0; layer < 10; ++layer) {
    for (int row = 0; row < 12; ++row) {
      for (int column = 0; column < 18; ++column)
        wave.push_back(std::cos(turn * layer / 10) * std::sin(turn * row / 12) * std::cos(turn * column / 9));
    }
  }
  write_npy(folder / "in.npy", Array({10, 12, 18}, wave));
  succeed(
      "run wave3d --input in.npy --size 10x12x18 --set speed=0.3 --set lens_speed=0.3 --steps 50 "
      "--checkpoint c");

  // Exact in space, with the leapfrog's error in time. A sixth-order Laplacian would be off by 4e-4.
  const double frequency = 2 * std::asin(speed * turn * std::hypot(1.0 / 10, 1.0 / 12, 1.0 / 9) / 2);
  for (double& value : wave) value *= std::cos(frequency * steps);
  EXPECT_THAT(exported("c", "u").to_vector<double>(), Pointwise(DoubleNear(2e-4), wave));
}

TEST_F(Wave3d, ASettingShapesTheFirstPulseAndItsEnergyLasts) {
  succeed("run wave3d --size 12 --set pulse_width=2 --steps 0 --checkpoint c");
  constexpr int centre = (6 * 12 + 6) * 12 + 3;
  EXPECT_NEAR(exported("c", "u").at(centre + 2), std::exp(-1), 1e-6);
  const double energy = exported("c", "energy").at(0);
  EXPECT_GT(energy, 1);
  succeed("resume c --until 500");
  EXPECT_NEAR(exported("c", "energy").at(0), energy, 1e-4 * energy);
}

double mean_on_ring(const Values& cells, int at, int radius) {
  double total = 0;
  double weights = 0;
  for (int down = -radius; down <= radius; ++down) {
    for (int right = -radius; right <= radius; ++right) {
      const double r = std::hypot(down, right) / radius;
      if (r == 0 || r >= 1) continue;
      const double weight = std::exp(-1 / (r * (1 - r)));
      total +=
          weight * cells[(at / columns + down + rows) % rows * columns + (at + right + columns) % columns];
      weights += weight;
    }
  }
  return total / weights;
}

TEST_F(Lenia, AStepMatchesADirectConvolution) {
  succeed("run lenia --size 40x48 --set radius=7 --set sigma=0.05 --steps 0 --checkpoint c");
  const Values old = exported("c", "cells").to_vector<double>();
  Values expected;
  for (int at = 0; at < points; ++at) {
    const double growth = 2 * std::exp(-0.5 * std::pow((mean_on_ring(old, at, 7) - 0.15) / 0.05, 2)) - 1;
    expected.push_back(std::clamp(old[at] + 0.1 * growth, 0.0, 1.0));
  }
  succeed("resume c --until 1");
  EXPECT_THAT(exported("c", "cells").to_vector<double>(), Pointwise(DoubleNear(1e-5), expected));
}

TEST_F(Lenia, StaysAliveAndResumesBitForBit) {
  expect_exact_resume("lenia --size 40x48", {"cells"});
  succeed("resume split --until 3000");
  const Values cells = exported("split", "cells").to_vector<double>();
  EXPECT_GT(std::ranges::count_if(cells, [](double x) { return x > 0.5; }), points / 20);
  EXPECT_GT(std::ranges::count(cells, 0), points / 4);
}

void expect_solution(const Array& u, const Array& source, double screening) {
  const auto value = [&](int row, int column) {
    return row < 0 || row >= rows || column < 0 || column >= columns ? 0 : u.at(row * columns + column);
  };
  Values effect;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      effect.push_back((4 + screening) * value(row, column) - value(row - 1, column) -
                       value(row + 1, column) - value(row, column - 1) - value(row, column + 1));
    }
  }
  EXPECT_THAT(effect, Pointwise(DoubleNear(1e-4), source.to_vector<double>()));
}

TEST_F(Poisson, SolvesTheEquationAndStaysThere) {
  const Array source = random_array({{rows, columns}}, 3, -1, 1);
  write_npy(folder / "in.npy", source);
  succeed("run poisson --input in.npy --steps 200 --checkpoint c");
  const Array u = exported("c", "u");
  expect_solution(u, source, 0);
  succeed("resume c --until 2000");
  EXPECT_TRUE(same_bits(exported("c", "u"), u));

  succeed("run poisson --input in.npy --set tolerance=0 --set screening=0.5 --steps 2000 --checkpoint d");
  expect_solution(exported("d", "u"), source, 0.5);
}

TEST_F(Poisson, NoSourceGivesNoPotential) {
  const Array zeros({rows, columns}, std::vector<float>(points));
  write_npy(folder / "in.npy", zeros);
  EXPECT_THAT(succeed("run poisson --input in.npy --steps 5 --checkpoint c").out,
              ::testing::HasSubstr("residual = 0\n"));
  EXPECT_TRUE(same_bits(exported("c", "u"), zeros));
}

}  // namespace
}  // namespace pinion::testing
