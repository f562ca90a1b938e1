#include "evaluation.hpp"

namespace pinion::testing {
namespace {

using Sources = GraphTest;
using Time = GraphTest;
using LongGraphs = GraphTest;

double number(const Interpreter& run, const std::string& name) { return run.read(name).at(0); }

TEST_F(Sources, StartFromFillsAndArrays) {
  const Array array = random_array({{2, 3}, {2}, Element::Float64}, 1);
  EXPECT_TRUE(gives(g.state("zeros", {1, 2}), floats({1, 2}, {0, 0})));
  EXPECT_TRUE(gives(g.state("narrow", {2}, 0.1), row({0.1F, 0.1F})));
  EXPECT_TRUE(gives(g.state("wide", {2}, 0.1, Element::Float64), doubles({2}, {0.1, 0.1})));
  EXPECT_TRUE(gives(g.state("array", array), array));
  EXPECT_TRUE(gives(g.constant(array), array));
  EXPECT_TRUE(gives(g.parameter("table", array), array));
  EXPECT_TRUE(gives(g.parameter("rate", 0.1), floats({}, {0.1F})));
  EXPECT_TRUE(gives(g.parameter("wide rate", 0.1, Element::Float64), doubles({}, {0.1})));
}

TEST_F(Sources, CoordinatesCountAlongOneAxis) {
  EXPECT_TRUE(gives(g.coordinate({3}, 0, Element::Float64), doubles({3}, {0, 1, 2})));
  EXPECT_TRUE(gives(g.coordinate({2, 3}, 0), floats({2, 3}, {0, 0, 0, 1, 1, 1})));
  EXPECT_TRUE(gives(g.coordinate({2, 3}, 1), floats({2, 3}, {0, 1, 2, 0, 1, 2})));
  EXPECT_TRUE(gives(g.coordinate({2, 2, 2}, 1), floats({2, 2, 2}, {0, 0, 1, 1, 0, 0, 1, 1})));
  EXPECT_TRUE(gives(g.coordinate({2, 1}, 1), floats({2, 1}, {0, 0})));
}

TEST_F(Time, StepsAreCountedAndReadingTakesNone) {
  const Field t = g.state("t", {});
  t.next(t + 1);
  Interpreter run(g);
  EXPECT_EQ(run.steps(), 0U);
  EXPECT_EQ(number(run, "t"), 0);
  EXPECT_EQ(run.step(), 1U);
  EXPECT_EQ(run.step(4), 5U);
  EXPECT_EQ(run.step(0), 5U);
  EXPECT_THAT([&] { run.step(-1); }, fails_with("step", "-1"));
  EXPECT_EQ(number(run, "t"), 5);
  EXPECT_EQ(run.steps(), 5U);
}

TEST_F(Time, AllStatesChangeTogether) {
  const Field a = g.state("a", {}, 0);
  const Field b = g.state("b", {}, 1);
  a.next(b);
  b.next(a + b);
  Interpreter run(g);
  run.step(10);
  EXPECT_EQ(number(run, "a"), 55);
  EXPECT_EQ(number(run, "b"), 89);
}

TEST_F(Time, TwoStatesSwap) {
  const Field a = g.state("a", row({1, 2}));
  const Field b = g.state("b", row({3, 4}));
  a.next(b);
  b.next(a);
  Interpreter run(g);
  run.step(3);
  EXPECT_TRUE(same_bits(run.read("a"), row({3, 4})));
  EXPECT_TRUE(same_bits(run.read("b"), row({1, 2})));
}

TEST_F(Time, AStateReadsItsOwnOldNeighbours) {
  const Field x = g.state("x", row({1, 0, 0, 0, 0, 0}));
  x.next(x + shift(x, {1}));
  Interpreter run(g);
  run.step(4);
  EXPECT_TRUE(same_bits(run.read("x"), row({1, 4, 6, 4, 1, 0})));
}

TEST_F(Time, AStateKeepsItsValueWithNoRuleOrWithItselfAsTheRule) {
  g.state("idle", {}, 3);
  const Field loop = g.state("loop", {}, 4);
  loop.next(loop);
  Interpreter run(g);
  run.step(2);
  EXPECT_EQ(number(run, "idle"), 3);
  EXPECT_EQ(number(run, "loop"), 4);
  run.write("idle", 7);
  run.step();
  EXPECT_EQ(number(run, "idle"), 7);
}

TEST_F(Time, RulesMayBeSharedOrBeSources) {
  const Field a = g.state("a", {}, 1);
  const Field doubled = a * 2;
  a.next(doubled);
  g.state("b", {}).next(doubled);
  g.state("c", {}).next(doubled + 1);
  g.state("d", {}).next(g.constant(floats({}, {5})));
  Interpreter run(g);
  run.step(3);
  EXPECT_EQ(number(run, "b"), 8);
  EXPECT_EQ(number(run, "c"), 9);
  EXPECT_EQ(number(run, "d"), 5);
}

TEST_F(Time, ProbesAgreeWithTheStatesOfTheSameStep) {
  const Field t = g.state("t", {2});
  t.next(g.probe("next", t + 1));
  g.probe("total", field_reduce_sum(t));
  g.probe("alias", t);
  Interpreter run(g);
  for (int step = 0; step < 3; ++step, run.step()) {
    EXPECT_EQ(number(run, "alias"), step);
    EXPECT_EQ(number(run, "total"), 2 * step);
    EXPECT_EQ(number(run, "next"), step + 1);
  }
}

TEST_F(Time, StatesInAnInitialFormulaStandForTheirInitialValues) {
  const Field a = g.state("a", 1 + g.coordinate({3}, 0));
  const Field total = field_reduce_sum(a);
  a.next(a + total);
  const Field b = g.state("b", shift(a, {1}) + total);
  g.state("c", b);
  g.state("d", b - a);
  Interpreter run(g);
  run.step();
  EXPECT_TRUE(same_bits(run.read("a"), row({7, 8, 9})));
  run.write("b", 0);
  run.reset();
  EXPECT_TRUE(same_bits(run.read("a"), row({1, 2, 3})));
  EXPECT_TRUE(same_bits(run.read("b"), row({6, 7, 8})));
  EXPECT_TRUE(same_bits(run.read("c"), row({6, 7, 8})));
  EXPECT_TRUE(same_bits(run.read("d"), row({5, 5, 5})));
}

TEST_F(Time, WritingAStateShowsAtOnceAndLastsUntilReset) {
  const Field x = g.state("x", row({1, 2}));
  x.next(x * 2);
  g.probe("total", field_reduce_sum(x));
  Interpreter run(g);
  run.step();
  const Array earlier = run.read("x");
  run.write("x", row({10, 20}));
  EXPECT_EQ(number(run, "total"), 30);
  EXPECT_EQ(run.step(), 2U);
  EXPECT_TRUE(same_bits(run.read("x"), row({20, 40})));
  run.reset();
  EXPECT_EQ(run.steps(), 0U);
  EXPECT_TRUE(same_bits(run.read("x"), row({1, 2})));
  EXPECT_TRUE(same_bits(earlier, row({2, 4})));
}

TEST_F(Time, AParameterActsFromTheNextStepAndOutlastsReset) {
  const Field rate = g.parameter("rate", 2);
  const Field x = g.state("x", 10 * rate);
  x.next(x + rate);
  Interpreter run(g);
  run.write("rate", 3);
  EXPECT_EQ(number(run, "x"), 20);
  run.step();
  EXPECT_EQ(number(run, "x"), 23);
  run.reset();
  EXPECT_EQ(number(run, "rate"), 3);
  EXPECT_EQ(number(run, "x"), 30);
}

TEST_F(Time, AFilterMayChangeEachStep) {
  const Field h = g.state("h", row({1, 0, 0}));
  h.next(shift(h, {1}));
  g.probe("y", cross_correlate(g.constant(row({1, 2, 3})), h, Border::Zero));
  Interpreter run(g);
  EXPECT_TRUE(same_bits(run.read("y"), row({0, 1, 2})));
  run.step(2);
  EXPECT_TRUE(same_bits(run.read("y"), row({2, 3, 0})));
}

TEST_F(Time, WriteTakesANumberOrAnArrayWithTheSameAxes) {
  g.state("x", floats({1}, {2}, {0, 0}));
  Interpreter run(g);
  run.write("x", 0.1);
  EXPECT_TRUE(same_bits(run.read("x"), floats({1}, {2}, {0.1F, 0.1F})));
  run.write("x", floats({1, 2}, {1, 2}));
  EXPECT_TRUE(same_bits(run.read("x"), floats({1}, {2}, {1, 2})));
}

TEST_F(Time, BadReadsAndWritesAreRefusedAndChangeNothing) {
  g.probe("alias", g.state("x", {2}, 5));
  Interpreter run(g);
  EXPECT_THAT([&] { run.read("y"); }, fails_with("'y'", "'alias', 'x'"));
  EXPECT_THAT([&] { run.write("y", 1); }, fails_with("'y'", "'alias', 'x'"));
  EXPECT_THAT([&] { run.write("alias", 1); }, fails_with("'alias' is a probe"));
  EXPECT_THAT([&] { run.write("x", row({1})); },
              fails_with<TypeError>("'x'", "float32{2}", "got float32{1}"));
  EXPECT_THAT([&] { run.write("x", doubles({2}, {1, 2})); }, fails_with<TypeError>("got float64{2}"));
  EXPECT_TRUE(same_bits(run.read("x"), row({5, 5})));
}

TEST_F(Time, AnInterpreterOwnsItsCopyOfTheGraph) {
  const Field x = g.state("x", {}, 1);
  Interpreter before(g);
  x.next(x + 1);
  Interpreter first(g);
  const Interpreter second(g);
  g = Graph();
  before.step();
  first.step();
  EXPECT_EQ(number(before, "x"), 1);
  EXPECT_EQ(number(first, "x"), 2);
  EXPECT_EQ(number(second, "x"), 1);
}

TEST_F(Time, AnEmptyGraphSteps) { EXPECT_EQ(Interpreter(g).step(3), 3U); }

TEST_F(LongGraphs, AChainOfAHundredThousandOperatorsNeedsNoRecursion) {
  const Field x = g.state("x", {});
  Field chain = x;
  for (int link = 0; link < 100'000; ++link) chain += 1;
  x.next(chain);
  g.state("started", chain);
  Interpreter run(g);
  run.step(2);
  EXPECT_EQ(number(run, "x"), 200'000);
  EXPECT_EQ(number(run, "started"), 100'000);
}

TEST_F(LongGraphs, ASharedValueIsComputedOnce) {
  Field x = g.state("x", {}, 1);
  for (int round = 0; round < 60; ++round) x = x + x;
  EXPECT_TRUE(gives(x, floats({}, {0x1p60F})));
  EXPECT_TRUE(gives(g.state("started", x), floats({}, {0x1p60F})));
}

}  // namespace
}  // namespace pinion::testing
