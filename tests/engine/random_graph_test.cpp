#include "support/random_graph.hpp"

#include <array>

#include "pinion/ops.hpp"
#include "support/device.hpp"
#include "support/random_families.hpp"

namespace pinion::testing {
namespace {

[[maybe_unused]] const auto* const open_context = ::testing::AddGlobalTestEnvironment(new OpenContext);

// --gtest_random_seed=N, with --gtest_shuffle, draws other graphs.
std::uint64_t seed_for(int number) {
  return number + (GTEST_FLAG_GET(shuffle) ? 1000U * ::testing::UnitTest::GetInstance()->random_seed() : 0U);
}

class RandomGraph : public ::testing::TestWithParam<int> {};

TEST_P(RandomGraph, FusedThroughTimeMatchesTheInterpreter) {
  const std::array<Shape, 15> grids = {Shape{1, 1}, {1, 7},    {9, 1},    {2, 3},       {5, 4},
                                       {16, 16},    {33, 47},  {70, 131}, {131, 260},   {1},
                                       {1031},      {67, 100}, {2, 3, 5}, {19, 30, 45}, {9, 1, 70}};
  const Graph graph = random_graph(seed_for(GetParam()), grids[GetParam() % grids.size()], Reads::Nearby);
  const int steps = 2 + GetParam() % 5;
  for (const Schedules schedules : {Schedules::Gpu, Schedules::Cpu}) {
    Machine machine = compile(graph, with_schedules(schedules, steps));
    EXPECT_GT(machine.steps_per_launch(), 1) << explain(machine);
    EXPECT_TRUE(steps_like_interpreter(machine, graph));
  }
}

TEST_P(RandomGraph, AnyGraphMatchesTheInterpreter) {
  const std::array<Shape, 10> grids = {Shape{1, 1}, {3},       {200},     {2, 2},      {19, 35},
                                       {64, 64},    {1, 1, 1}, {3, 5, 7}, {9, 10, 37}, {131, 133}};
  const Graph graph = random_graph(seed_for(GetParam()), grids[GetParam() % grids.size()], Reads::Anywhere);
  EXPECT_TRUE(runs_like_interpreter(
      graph, with_schedules(GetParam() / grids.size() % 2 == 0 ? Schedules::Cpu : Schedules::Gpu),
      {0, 1, 3}));
}

INSTANTIATE_TEST_SUITE_P(Seeded, RandomGraph, ::testing::Range(0, 20));

/// Chance may miss a rare family, so each also has a graph of its own.
class EachFamily : public ::testing::TestWithParam<int> {};

TEST_P(EachFamily, MatchesTheInterpreterInAFeedbackLoop) {
  const bool is_nearby = GetParam() < nearby_families;
  Graph g;
  const Field u = g.state("u", random_array({{21, 37}}, seed_for(GetParam())));
  const Draw draw{g, u * 1.5, shift(u, {1, -1}, Border::Cyclic), static_cast<Border>(GetParam() % 4),
                  static_cast<std::uint64_t>(is_nearby ? GetParam() : GetParam() - nearby_families)};
  const Field mixed = u + (is_nearby ? nearby_family(draw) : far_family(draw));
  u.next(cast(mixed / (1 + abs(mixed)), Element::Float32));
  Machine machine =
      compile(g, with_schedules(seed_for(GetParam()) / 3 % 2 == 0 ? Schedules::Gpu : Schedules::Cpu, 3));
  EXPECT_TRUE(!is_nearby || machine.steps_per_launch() > 1) << explain(machine);
  EXPECT_TRUE(steps_like_interpreter(machine, g, {1, 3}));
}

INSTANTIATE_TEST_SUITE_P(Families, EachFamily, ::testing::Range(0, nearby_families + far_families));

class EachPass : public ::testing::TestWithParam<std::string> {};

TEST_P(EachPass, CanBeSwitchedOffWithNoChangeInAnyBit) {
  EXPECT_TRUE(runs_like_interpreter(random_graph(seed_for(105), {13, 37}, Reads::Anywhere),
                                    without({GetParam()}), {0, 3}));
  EXPECT_TRUE(runs_like_interpreter(random_graph(seed_for(106), {13, 37}, Reads::Nearby),
                                    without({GetParam()}), {0, 3}));
}

INSTANTIATE_TEST_SUITE_P(Passes, EachPass, ::testing::ValuesIn(pass_names()));

TEST(AllPasses, CanBeSwitchedOffTogether) {
  EXPECT_TRUE(runs_like_interpreter(random_graph(seed_for(107), {6, 11}, Reads::Anywhere),
                                    without(pass_names()), {0, 3}));
}

}  // namespace
}  // namespace pinion::testing
