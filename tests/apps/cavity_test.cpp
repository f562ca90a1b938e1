// The expected values are Tables I and II of U. Ghia, K. N. Ghia and C. T. Shin, "High-Re solutions for
// incompressible flow using the Navier-Stokes equations and a multigrid method", Journal of Computational
// Physics 48 (1982), 387-411, as public copies of those tables give them.

#include <fmt/format.h>

#include <array>

#include "apps/command.hpp"

namespace pinion::testing {
namespace {

using Column = std::array<double, 17>;

// clang-format off
// The velocity to the right on the vertical centre line, by height.
constexpr Column heights{1, 0.9766, 0.9688, 0.9609, 0.9531, 0.8516, 0.7344, 0.6172, 0.5,
                         0.4531, 0.2813, 0.1719, 0.1016, 0.0703, 0.0625, 0.0547, 0};
constexpr Column right_100{1, 0.84123, 0.78871, 0.73722, 0.68717, 0.23151, 0.00332, -0.13641, -0.20581,
                           -0.21090, -0.15662, -0.10150, -0.06434, -0.04775, -0.04192, -0.03717, 0};
constexpr Column right_1000{1, 0.65928, 0.57492, 0.51117, 0.46604, 0.33304, 0.18719, 0.05702, -0.06080,
                            -0.10648, -0.27805, -0.38289, -0.29730, -0.22220, -0.20196, -0.18109, 0};
// The velocity upwards on the horizontal centre line, by distance from the left wall.
constexpr Column distances{1, 0.9688, 0.9609, 0.9531, 0.9453, 0.9063, 0.8594, 0.8047, 0.5,
                           0.2344, 0.2266, 0.1563, 0.0938, 0.0781, 0.0703, 0.0625, 0};
constexpr Column up_100{0, -0.05906, -0.07391, -0.08864, -0.10313, -0.16914, -0.22445, -0.24533, 0.05454,
                        0.17527, 0.17507, 0.16077, 0.12317, 0.10890, 0.10091, 0.09233, 0};
// clang-format on

/// Interpolates between the points of a square grid whose outermost ones are at 0 and 1.
double sample(const Array& velocity, double down, double across, int component) {
  const std::int64_t side = velocity.grid()[0];
  const auto weight = [&](double place, std::int64_t index) {
    return std::max(0.0, 1 - std::abs(place * (side - 1) - index));
  };
  double value = 0;
  for (std::int64_t at = 0; at < side * side; ++at)
    value += weight(down, at / side) * weight(across, at % side) * velocity.at(2 * at + component);
  return value;
}

void expect_vertical_centre_line(const Array& velocity, const Column& right, double tolerance) {
  for (std::size_t k = 0; k < heights.size(); ++k)
    EXPECT_NEAR(sample(velocity, 1 - heights[k], 0.5, 1), right[k], tolerance) << "at height " << heights[k];
}

using Cavity = Command;

TEST_F(Cavity, MatchesGhiaAtReynolds100) {
  for (const int side : {65, 128}) {
    SCOPED_TRACE(side);
    succeed(fmt::format("run cavity --size {} --steps {} --checkpoint c --overwrite", side, 40 * side));
    const Array velocity = exported("c", "velocity");
    ASSERT_EQ(velocity.type().axes(), (Shape{side, side, 2}));
    EXPECT_EQ(velocity.at(2 * (side / 2) + 1), 1);
    expect_vertical_centre_line(velocity, right_100, 0.01);
    for (std::size_t k = 0; k < distances.size(); ++k)
      EXPECT_NEAR(-sample(velocity, 0.5, distances[k], 0), up_100[k], 0.01) << "at " << distances[k];
  }
}

TEST_F(Cavity, MatchesGhiaAtReynolds1000) {
  succeed("run cavity --size 128 --set reynolds=1000 --steps 25000 --checkpoint c");
  expect_vertical_centre_line(exported("c", "velocity"), right_1000, 0.02);
}

TEST_F(Cavity, FusesThroughTimeAndResumesBitForBit) {
  EXPECT_THAT(succeed("run cavity --size 128 --steps 0 --explain").out,
              ::testing::ContainsRegex("For up to [0-9]+ steps: 1 launch"));
  expect_exact_resume("cavity --size 128 --set reynolds=400", {"density", "velocity", "flux"});
}

}  // namespace
}  // namespace pinion::testing
