#include <algorithm>

#include "apps/command.hpp"
#include "pinion/formats.hpp"

namespace pinion::testing {
namespace {

using ImageModels = Command;
using Plane = std::vector<double>;

constexpr int rows = 40;
constexpr int columns = 56;
constexpr int points = rows * columns;

/// 1 in rows 10 to 29 and columns 20 to 39.
Array square() {
  Plane image(points);
  for (int at = 0; at < points; ++at) image[at] = at / columns / 10 % 3 != 0 && at % columns / 20 == 1;
  return {{rows, columns}, image};
}

double variation(const Array& image) {
  double total = 0;
  for (int at = 0; at < points - columns; ++at) {
    if (at % columns == columns - 1) continue;
    total += std::hypot(image.at(at + columns) - image.at(at), image.at(at + 1) - image.at(at));
  }
  return total;
}

double rms_difference(const Array& a, const Array& b) {
  double total = 0;
  for (int at = 0; at < points; ++at) total += std::pow(a.at(at) - b.at(at), 2);
  return std::sqrt(total / points);
}

TEST_F(ImageModels, DenoisingLowersTheVariationAndTheError) {
  write_png(folder / "in.png", square());
  succeed("run tv-denoise --input in.png --set noise=0.1 --steps 300 --checkpoint c");
  const Array noisy = exported("c", "noisy");
  const Array denoised = exported("c", "denoised");
  EXPECT_NEAR(rms_difference(noisy, square()), 0.1, 0.01);
  EXPECT_LT(rms_difference(denoised, square()), 0.03);
  EXPECT_LT(variation(denoised), variation(noisy) / 4);

  // A plateau sinks by the weight times its perimeter over its area.
  succeed("run tv-denoise --input in.png --set weight=0.5 --steps 2000 --checkpoint d");
  EXPECT_NEAR(exported("d", "denoised").at(20 * columns + 30), 1 - 0.5 * 80 / 400, 0.01);
}

TEST_F(ImageModels, HarrisFindsTheCornersOfASquare) {
  write_png(folder / "in.png", square());
  EXPECT_THAT(succeed("run harris --input in.png --checkpoint c").out, ::testing::HasSubstr("count = 4\n"));
  const Array corners = exported("c", "corners");
  std::vector<int> found;
  for (int at = 0; at < points; ++at) {
    if (corners.at(at) != 0) found.insert(found.end(), {at / columns, at % columns});
  }
  EXPECT_THAT(found, ::testing::Pointwise(::testing::DoubleNear(1.5), Plane{10, 20, 10, 39, 29, 20, 29, 39}));

  succeed("export c marked marked.png");
  const auto marked = read_png_color(folder / "marked.png").to_vector<std::uint8_t>();
  EXPECT_THAT(std::span(marked).subspan(std::size_t{3} * (10 * columns + 20), 3),
              ::testing::ElementsAre(255, 0, 0));
}

TEST_F(ImageModels, OpticalFlowRecoversAShift) {
  succeed("run optical-flow --size 40x56 --set down=-1 --set right=2 --set turn=0 --checkpoint c");
  const Array first = exported("c", "first");
  const Array second = exported("c", "second");
  const Array flow = exported("c", "flow");
  for (std::size_t row = 0; row < rows - 1; ++row) {
    for (std::size_t at = row * columns + 2; at < (row + 1) * columns; ++at) {
      ASSERT_EQ(second.at(at), first.at(at + columns - 2));
      ASSERT_NEAR(flow.at(2 * at), -1, 0.02);
      ASSERT_NEAR(flow.at(2 * at + 1), 2, 0.02);
    }
  }
}

TEST_F(ImageModels, OpticalFlowRecoversATurn) {
  succeed("run optical-flow --size 40x56 --set down=0 --set right=0 --set turn=1.4 --checkpoint c");
  const Array flow = exported("c", "flow");
  constexpr double angle = 1.4 / 28;
  for (const int row : {10, 30}) {
    for (const int column : {10, 45}) {
      const std::size_t at = row * columns + column;
      EXPECT_NEAR(flow.at(2 * at), angle * (column - 27.5), 0.1);
      EXPECT_NEAR(flow.at(2 * at + 1), -angle * (row - 19.5), 0.1);
    }
  }
}

}  // namespace
}  // namespace pinion::testing
