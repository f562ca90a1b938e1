#include "apps/command.hpp"
#include "formats/bytes.hpp"

namespace pinion::testing {
namespace {

using Profiling = Command;
using ::testing::AllOf;
using ::testing::HasSubstr;

TEST_F(Profiling, AModelGivesATableAndATrace) {
  EXPECT_THAT(succeed("profile heat --size 23x41 --steps 50 --set diffusion=0.1 --trace t.json").out,
              AllOf(HasSubstr("50 steps on"), HasSubstr("GB/s"), HasSubstr("wrote t.json")));
  EXPECT_THAT(bytes_of(folder / "t.json"), HasSubstr(R"("ph":"X")"));
}

TEST_F(Profiling, ACheckpointIsNeverWritten) {
  succeed("run heat --size 23x41 --steps 5 --checkpoint c");
  const std::string saved = bytes_of(folder / "c");
  EXPECT_THAT(succeed("profile c --steps 7").out, HasSubstr("7 steps on"));
  expect_failure(2, "profile c --trace ./c", "--trace would overwrite 'c'");
  expect_failure(2, "profile c --size 8", "for a model, not a checkpoint");
  EXPECT_EQ(bytes_of(folder / "c"), saved);
}

TEST_F(Profiling, WrongUsageNamesTheCause) {
  expect_failure(2, "profile wave", "no model or file 'wave'; the models are heat");
  expect_failure(2, "profile heat --steps x", "--steps: expected");
  expect_failure(2, "run heat --tune -1", "--tune: expected 0 or more seconds");
}

TEST_F(Profiling, ATunedRunHasTheBitsOfAnUntunedOne) {
  EXPECT_THAT(
      succeed("run heat --size 23x41 --tune 1e-9 --explain --checkpoint tuned", "env PINION_CACHE_DIR=").out,
      AllOf(HasSubstr("with 1 trial"), HasSubstr("Tuned kernel")));
  succeed("run heat --size 23x41 --tune 0 --checkpoint plain");
  EXPECT_TRUE(same_bits(exported("tuned", "u"), exported("plain", "u")));
}

}  // namespace
}  // namespace pinion::testing
