#include <algorithm>
#include <numeric>

#include "evaluation.hpp"

namespace pinion::testing {
namespace {

using Reduction = GraphTest;

TEST_F(Reduction, CoversTheGridForEachTensorElement) {
  const Field x = g.constant(floats({3}, {2}, {1, -10, 3, -30, 2, -20}));
  EXPECT_TRUE(gives(field_reduce_sum(x), floats({}, {2}, {6, -60})));
  EXPECT_TRUE(gives(field_reduce_min(x), floats({}, {2}, {1, -30})));
  EXPECT_TRUE(gives(field_reduce_max(x), floats({}, {2}, {3, -10})));
  EXPECT_TRUE(gives(x - field_reduce_sum(x) / 3, floats({3}, {2}, {-1, 10, 1, -10, 0, 0})));
}

void expect_plain_loops_match(const FieldType& type) {
  // Whole numbers, so that the sums are exact in any order.
  std::vector<double> values = random_array(type, 1, -300, 300).to_vector<double>();
  for (double& value : values) value = std::floor(value);
  const std::size_t planes = type.tensor.count();
  std::vector<double> sums(planes, 0);
  std::vector<double> lows(planes, infinity);
  std::vector<double> highs(planes, -infinity);
  for (std::size_t at = 0; at < values.size(); ++at) {
    sums[at % planes] += values[at];
    lows[at % planes] = std::min(lows[at % planes], values[at]);
    highs[at % planes] = std::max(highs[at % planes], values[at]);
  }
  SCOPED_TRACE(to_string(type));
  Graph g;
  const Field x = g.constant(Array(type.grid, type.tensor, values).as(type.element));
  EXPECT_TRUE(same_bits(value_of(g, field_reduce_sum(x)), Array({}, type.tensor, sums).as(type.element)));
  EXPECT_TRUE(same_bits(value_of(g, field_reduce_min(x)), Array({}, type.tensor, lows).as(type.element)));
  EXPECT_TRUE(same_bits(value_of(g, field_reduce_max(x)), Array({}, type.tensor, highs).as(type.element)));
}

TEST_F(Reduction, EqualsPlainLoops) {
  // The long grids stand at the edges of the tree's rows, lanes and blocks.
  const std::vector<Shape> grids{{},      {1},    {2},    {17},      {1025},     {16384},
                                 {16385}, {1, 1}, {3, 5}, {1100, 1}, {131, 257}, {3, 5, 7}};
  for (const Shape& grid : grids) {
    expect_plain_loops_match({grid});
    expect_plain_loops_match({grid, {2, 2}, Element::Float64});
  }
}

TEST_F(Reduction, GivesNaNWhereverItStands) {
  const Shape grid{3, 6001};
  for (const Element element : elements) {
    for (const std::size_t position : {0, 1, 6000, 6001, 16384, 18002}) {
      std::vector<float> values(grid.count(), 1);
      values[position] = not_a_number;
      const Field x = g.constant(floats(grid, values).as(element));
      EXPECT_TRUE(gives(vector_field({field_reduce_sum(x), field_reduce_min(x), field_reduce_max(x)}),
                        floats({}, {3}, {not_a_number, not_a_number, not_a_number}).as(element)))
          << position;
    }
  }
}

TEST_F(Reduction, KeepsNaNInItsOwnTensorElement) {
  const Field x = g.constant(floats({2}, {2}, {1, not_a_number, 3, 4}));
  EXPECT_TRUE(gives(field_reduce_max(x), floats({}, {2}, {3, not_a_number})));
}

TEST_F(Reduction, KeepsInfinitiesAndNegativeZero) {
  EXPECT_TRUE(gives(field_reduce_min(g.state("high", {3}, infinity)), floats({}, {infinity})));
  EXPECT_TRUE(gives(field_reduce_max(g.state("low", {3}, -infinity)), floats({}, {-infinity})));
  EXPECT_TRUE(gives(field_reduce_sum(g.state("zero", {3}, -0.0)), floats({}, {-0.0F})));
  EXPECT_TRUE(gives(field_reduce_sum(g.constant(row({infinity, 1, -infinity}))), floats({}, {not_a_number})));
}

TEST_F(Reduction, AMillionFloat32TermsDoNotDrift) {
  for (const Shape& grid : {Shape{1'000'000}, Shape{1000, 1000}, Shape{100, 100, 100}, Shape{1'000'000, 1}}) {
    // Equal terms are the worst case, since their rounding errors all lean one way.
    for (const Array& x : {floats(grid, std::vector(1'000'000, 0.1F)), random_array({grid}, 1, 0, 1)}) {
      const std::vector<double> terms = x.to_vector<double>();
      const double exact = std::accumulate(terms.begin(), terms.end(), 0.0);
      Graph graph;
      EXPECT_NEAR(value_of(graph, field_reduce_sum(graph.constant(x))).at(0), exact, 1e-6 * exact)
          << to_string(grid);
    }
  }
}

/// The order that ir/reduction.hpp describes, with the padding written out.
float tree_sum(const std::vector<float>& terms, std::size_t row_length) {
  constexpr std::size_t lanes = 1024;
  constexpr std::size_t block = 16 * lanes;
  std::vector<float> padded;
  for (auto start = terms.begin(); start != terms.end(); start += row_length) {
    padded.insert(padded.end(), start, start + row_length);
    while (padded.size() % 16 != 0) padded.push_back(0);
  }
  while (padded.size() % block != 0) padded.push_back(0);
  std::vector<float> totals;
  for (std::size_t first = 0; first < padded.size(); first += block) {
    float* const lane = &padded[first];
    for (std::size_t at = lanes; at < block; ++at) lane[at % lanes] += lane[at];
    for (std::size_t half = lanes / 2; half > 0; half /= 2) {
      for (std::size_t at = 0; at < half; ++at) lane[at] += lane[at + half];
    }
    totals.push_back(lane[0]);
  }
  return totals.size() == 1 ? totals[0] : tree_sum(totals, totals.size());
}

TEST_F(Reduction, AddsInTheFixedTreeOrder) {
  for (const Shape& grid : {Shape{1000}, Shape{70'001}, Shape{301, 203}, Shape{40, 41, 3}}) {
    const Array x = random_array({grid}, 1);
    const float expected = tree_sum(x.to_vector<float>(), grid.extents().back());
    EXPECT_TRUE(gives(field_reduce_sum(g.constant(x)), floats({}, {expected}))) << to_string(grid);
  }
}

}  // namespace
}  // namespace pinion::testing
