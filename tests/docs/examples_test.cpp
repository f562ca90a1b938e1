#include <fmt/format.h>

#include <pinion/pinion.hpp>

#include "support/checks.hpp"

namespace pinion::testing {
namespace {

constexpr int side = 512;

/// Thin lines, from which the README's model grows spots.
std::vector<float> seed() {
  std::vector<float> values(std::size_t{side} * side);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) values[y * side + x] = y % 64 < 4 && x % 50 < 9 ? 0.5F : 0;
  }
  return values;
}

int run_in(const ScratchFolder& folder, const std::string& example) {
  write_npy(folder / "seed.npy", Array({side, side}, seed()));
  return std::system(
      fmt::format("cd '{}' && '{}'", folder.path().string(), beside_this_program(example).string()).c_str());
}

TEST(Examples, EachRunsToItsEnd) {
  for (const char* example : {PINION_EXAMPLES}) EXPECT_EQ(run_in(ScratchFolder(), example), 0) << example;
}

TEST(Examples, TheReadmesGrowsAPatternWithTheBitsOfAnUnfusedRun) {
  const ScratchFolder folder;
  ASSERT_EQ(run_in(folder, "example-README-1"), 0);
  Options unfused;
  unfused.disabled_passes = {"time-fusion"};
  Machine machine = restore(folder / "run.pinion", unfused);
  EXPECT_EQ(machine.steps(), 10'000);
  machine.reset();
  const double seeded = machine.read("total").at(0);
  machine.step(20'000);
  EXPECT_TRUE(same_bits(read_npy(folder / "v.npy"), machine.read("v")));
  EXPECT_GT(machine.read("total").at(0), 2 * seeded);
}

}  // namespace
}  // namespace pinion::testing
