// Code as a user writes it: outside namespace pinion, where the standard library's names compete with ours.

#include <algorithm>
#include <complex>
#include <valarray>

#include "evaluation.hpp"

using namespace std;
using namespace pinion;

using pinion::testing::floats;
using pinion::testing::row;
using pinion::testing::same_bits;

namespace {

using UserCode = pinion::testing::GraphTest;

// These would be silent mistakes if they compiled.
static_assert(!is_constructible_v<bool, Field>, "if (a < b) cannot branch on a field");
static_assert(!is_convertible_v<int, Shape>, "state(name, 5) is neither a length nor a fill");
static_assert(!is_convertible_v<double, Integer>, "extents and offsets are whole");

TEST_F(UserCode, BracesGiveAGrid) {
  EXPECT_TRUE(gives(g.state("t", {}), floats({}, {0})));
  EXPECT_TRUE(gives(g.state("filled", {}, 2), floats({}, {2})));
  EXPECT_TRUE(gives(g.state("one", {1}), row({0})));
  EXPECT_TRUE(gives(g.state("two", {2}, 1), row({1, 1})));
  EXPECT_TRUE(gives(g.state("image", {1, 2}, 1.5F), floats({1, 2}, {1.5, 1.5})));
  EXPECT_TRUE(gives(g.parameter("zero", 0), floats({}, {0})));
}

TEST_F(UserCode, ExtentsAndOffsetsAreAnyIntegers) {
  const vector<float> values{1, 2, 3};
  const int rows = 1;
  const size_t columns = values.size();
  const Field x = g.state("x", Array({rows, columns}, values));
  EXPECT_EQ(g.state("y", {rows, columns}).type(), x.type());
  EXPECT_EQ(g.state("z", x.grid(), 1).type(), x.type());
  EXPECT_TRUE(gives(shift(x, {0, columns - 2}), floats({1, 3}, {0, 1, 2})));
  EXPECT_TRUE(gives(shift(g.constant(Array({columns}, values)), {0}), row(values)));
}

TEST_F(UserCode, NumbersAreAnyArithmeticType) {
  const Field x = g.constant(row({1, 2}));
  EXPECT_TRUE(gives(1 / x, row({1, 0.5})));
  EXPECT_TRUE(gives(x / 2, row({0.5, 1})));
  EXPECT_TRUE(gives(x - size_t{3}, row({-2, -1})));
  EXPECT_TRUE(gives(-2LL * x + true + 0.5L, row({-0.5, -2.5})));
}

TEST_F(UserCode, FunctionsOfFieldsAreOursBesideThoseOfStd) {
  Field a = g.constant(row({-2, 3}));
  const Field b = g.constant(row({2, 1}));
  EXPECT_TRUE(gives(min(a, b), row({-2, 1})));
  EXPECT_TRUE(gives(max(a, a), row({-2, 3})));
  EXPECT_TRUE(gives(max(-a, b + 1), row({3, 2})));
  EXPECT_TRUE(gives(min(max(a, 0), 1.5), row({0, 1.5})));
  EXPECT_TRUE(gives(pow(a, 2), row({4, 9})));
  EXPECT_TRUE(gives(pow(a, b), row({4, 3})));
  EXPECT_TRUE(gives(pow(2.0F, a), row({0.25, 8})));
  EXPECT_TRUE(gives(abs(a), row({2, 3})));
  EXPECT_TRUE(gives(atan2(0, b) + sqrt(floor(a * a)), row({2, 3})));
}

TEST_F(UserCode, FunctionsOfNumbersAreStillThoseOfStd) {
  EXPECT_EQ(min(2, 3), 2);
  EXPECT_EQ(max(2.5, 1.0), 2.5);
  EXPECT_EQ(pow(2, 3), 8);
  EXPECT_EQ(abs(-2.5), 2.5);
  EXPECT_EQ(atan2(0, 1.0F), 0);
  EXPECT_EQ(to_string(12), "12");
}

TEST_F(UserCode, CompoundAssignmentRebindsOnlyItsOwnHandle) {
  const Field x = g.state("x", row({1, 2}));
  Field y = x;
  y += y;
  y *= 6;
  y -= x;
  y /= 2;
  EXPECT_TRUE(gives(y, row({5.5, 11})));
  EXPECT_TRUE(gives(x, row({1, 2})));
}

TEST_F(UserCode, CopiesOfAGraphAreTheSameGraph) {
  Graph copy = g;
  EXPECT_TRUE(gives(g.state("x", {}, 1) + copy.state("y", {}, 2), floats({}, {3})));
}

TEST_F(UserCode, AGliderCrossesTheEdgeOfATorus) {
  const auto glider = [](int corner) {
    vector<float> cells(36);
    for (const auto& [down, across] : {pair{0, 1}, {1, 2}, {2, 0}, {2, 1}, {2, 2}}) {
      cells[(corner + down) % 6 * 6 + (corner + across) % 6] = 1;
    }
    return Array({6, 6}, cells);
  };
  const Field cells = g.state("cells", glider(0));
  const Field ring = g.constant(Array({3, 3}, vector<float>{1, 1, 1, 1, 0, 1, 1, 1, 1}));
  const Field neighbours = convolve(cells, ring, Border::Cyclic);
  cells.next(where(neighbours == 2, cells, neighbours == 3));
  Interpreter run(g);
  run.step(20);  // One cell along the diagonal every four steps.
  EXPECT_TRUE(same_bits(run.read("cells"), glider(5)));
}

}  // namespace
