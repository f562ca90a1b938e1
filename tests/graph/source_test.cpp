#include "evaluation.hpp"
#include "support/refusal.hpp"

namespace pinion::testing {
namespace {

using Scopes = GraphTest;
using Formulas = GraphTest;
using StepNumber = GraphTest;
using Indices = std::vector<Field>;

Array integers(Shape grid, Shape tensor, std::vector<std::int32_t> values) {
  return {std::move(grid), std::move(tensor), std::move(values)};
}

void add_counter(Graph& g, const std::string& name, double rate) {
  const Scope scope = g.scope(name);
  const Field count = g.state("count", {});
  count.next(count + g.parameter("rate", rate));
  g.probe("twice", 2 * count);
}

TEST_F(Scopes, LetASubGraphBeBuiltTwice) {
  add_counter(g, "slow", 1);
  {
    const Scope outer = g.scope("outer");
    add_counter(g, "fast", 10);
    g.state("count", {}, 5);
  }
  g.state("count", {}, 7);
  Interpreter run(g);
  run.write("slow/rate", 2);
  run.step(3);
  EXPECT_EQ(run.read("slow/count").at(0), 6);
  EXPECT_EQ(run.read("outer/fast/twice").at(0), 60);
  EXPECT_EQ(run.read("outer/count").at(0), 5);
  EXPECT_EQ(run.read("count").at(0), 7);
}

TEST_F(Scopes, EndWhenAnExceptionLeavesThem) {
  add_counter(g, "once", 1);
  EXPECT_THAT([&] { add_counter(g, "once", 1); }, fails_with<TypeError>("not yet in use", "'once/count'"));
  g.state("after", {}, 3);
  EXPECT_EQ(Interpreter(g).read("after").at(0), 3);
}

TEST_F(Scopes, NeedANameAndCountTowardsItsLength) {
  REFUSAL(g.scope("")).mentions("scope", "a name of 1 to 256 bytes");
  REFUSAL(g.scope("a\n")).mentions("scope", "no control characters");
  const Scope scope = g.scope(std::string(250, 's'));
  REFUSAL(g.state("too long", {})).mentions("state", "one of 8 bytes in the scope 'sss");
}

TEST_F(Formulas, GetAnIndexForEachAxis) {
  EXPECT_TRUE(gives(g.compute({2, 3}, [](const Indices& i) { return 10 * i[0] + i[1]; }),
                    integers({2, 3}, {}, {0, 1, 2, 10, 11, 12})));
  EXPECT_TRUE(gives(g.compute({2}, {2, 2}, [](const Indices& i) { return 100 * i[0] + 10 * i[1] + i[2]; }),
                    integers({2}, {2, 2}, {0, 1, 10, 11, 100, 101, 110, 111})));
}

TEST_F(Formulas, NeedNotUseTheirIndices) {
  Field rate = g.parameter("rate", 0.5);
  EXPECT_TRUE(gives(g.compute({2}, {1}, [&](const Indices&) { return rate; }), floats({2}, {1}, {0.5, 0.5})));
  EXPECT_TRUE(gives(g.compute({}, [&](const Indices& i) { return rate + i.size(); }), floats({}, {0.5})));
}

TEST_F(Formulas, LoadAtFormulasOfTheirIndices) {
  const Field x = g.parameter("x", floats({5}, {2}, {0, 1, 10, 11, 20, 21, 30, 31, 40, 41}));
  const auto loaded = [&](const std::function<Field(const Field&)>& place, Border border) {
    return g.compute({3}, {}, [&](const Indices& i) { return gather(x, {place(i[0]), 0}, border); });
  };
  EXPECT_TRUE(gives(loaded([](const Field& i) { return 3 * i - 1; }, Border::Zero), row({0, 20, 0})));
  EXPECT_TRUE(gives(loaded([](const Field& i) { return 2 - i * i; }, Border::Mirror), row({20, 10, 20})));
  EXPECT_TRUE(gives(loaded([](const Field& i) { return (i - 1) % 2; }, Border::Cyclic), row({40, 0, 10})));
  EXPECT_TRUE(
      gives(loaded([](const Field& i) { return floor_divide(i - 1, 2); }, Border::Cyclic), row({40, 0, 0})));
  EXPECT_TRUE(
      gives(loaded([](const Field& i) { return i * 1'000'000'001; }, Border::Cyclic), row({0, 10, 20})));
  // The last product wraps round to -2.
  EXPECT_TRUE(gives(loaded([](const Field& i) { return i * INT32_MAX; }, Border::Cyclic), row({0, 20, 30})));
  EXPECT_TRUE(gives(g.compute({2}, [&](const Indices& i) { return gather(x, {4 - i[0]}); }),
                    floats({2}, {2}, {40, 41, 30, 31})));
}

TEST_F(Formulas, AreRefusedInTheRightName) {
  Field other = g.full({{3}, {3}});
  const auto gives_other = [&](const Indices&) { return other; };
  REFUSAL(g.compute({2}, gives_other)).mentions("compute", "a field on {2}, got float32{3}x{3}");
  REFUSAL(g.compute({3}, {2}, gives_other)).mentions("compute", "with tensors {2}");
  REFUSAL(g.compute({0}, gives_other)).mentions("compute", "at least 1 long");
  REFUSAL(g.compute({1LL << 31}, gives_other)).mentions("compute", "shorter than 2^31");
  REFUSAL(g.compute({2}, nullptr)).mentions("compute", "an empty function");
  REFUSAL(g.compute({2}, [](const Indices&) { return Field(); })).mentions("compute", "an empty Field");
  REFUSAL(Graph().compute({3}, gives_other)).mentions("compute", "another graph");
  REFUSAL(g.compute({2}, [&](const Indices& i) {
    return i[0] + other;
  })).mentions("operator+", "equal grids");
}

TEST_F(StepNumber, CountsFromStepZero) {
  g.probe("whole", g.step_number());
  g.probe("wide", g.step_number(Element::Float64));
  const Field sum = g.state("sum", g.step_number(Element::Float32) + 100);
  sum.next(sum + g.step_number());
  Interpreter run(g);
  run.step(5);
  EXPECT_TRUE(same_bits(run.read("whole"), integers({}, {}, {5})));
  EXPECT_TRUE(same_bits(run.read("wide"), doubles({}, {5})));
  EXPECT_EQ(run.read("sum").at(0), 110);
  run.reset();
  EXPECT_EQ(run.read("whole").at(0), 0);
}

TEST_F(StepNumber, CarriesIntoItsHighWord) {
  g.probe("whole", g.step_number());
  g.probe("wide", g.step_number(Element::Float64));
  for (const std::uint64_t edge : {1ULL << 31, 1ULL << 32, 3ULL << 32}) {
    start_clock_at(g, edge - 1);
    Interpreter run(g);
    for (std::uint64_t step = edge - 1; step <= edge + 1; ++step, run.step()) {
      EXPECT_EQ(run.read("wide").at(0), step);
      EXPECT_EQ(run.read("whole").at(0), static_cast<std::int32_t>(step));
    }
  }
}

}  // namespace
}  // namespace pinion::testing
