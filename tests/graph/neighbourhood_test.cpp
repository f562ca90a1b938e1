#include <algorithm>

#include "evaluation.hpp"
#include "padded_field.hpp"

namespace pinion::testing {
namespace {

using Shift = GraphTest;
using Laplacian = GraphTest;
using Convolution = GraphTest;

constexpr std::array same_size_borders{Border::Zero, Border::Clamp, Border::Cyclic, Border::Mirror};

/// Whole numbers from 1 to 99, whose sums are exact in any order.
Array whole_numbers(const FieldType& type, std::uint64_t seed) {
  std::vector<double> values = random_array(type, seed, 1, 100).to_vector<double>();
  for (double& value : values) value = std::floor(value);
  return Array(type.grid, type.tensor, values).as(type.element);
}

std::vector<FieldType> types_of_rank(std::size_t rank) {
  const std::vector<Shape> grids{{},     {1},    {2},    {3},       {6},       {1, 1},   {1, 4},
                                 {2, 2}, {5, 1}, {4, 5}, {1, 1, 1}, {2, 1, 3}, {3, 4, 5}};
  std::vector<FieldType> types;
  for (const Shape& grid : grids) {
    if (grid.rank() != rank) continue;
    types.push_back({grid, {}, Element::Float32});
    types.push_back({grid, {2}, Element::Float64});
  }
  return types;
}

template <class Formula>
Array tabulated(const FieldType& type, const Formula& formula) {
  std::vector<double> values;
  for (const Position& point : points_of(type.grid)) {
    for (std::int64_t plane = 0; plane < type.tensor.count(); ++plane)
      values.push_back(formula(point, plane));
  }
  return Array(type.grid, type.tensor, values).as(type.element);
}

Array shifted(const Array& x, const Shape& offsets, Border border) {
  const PaddedField padded(x, border);
  const Position by = position_of(offsets);
  return tabulated(x.type(), [&](const Position& p, std::int64_t plane) {
    return padded.at({p[0] - by[0], p[1] - by[1], p[2] - by[2]}, plane);
  });
}

Array laplacian_of(const Array& x, Border border) {
  const PaddedField padded(x, border);
  return tabulated(x.type(), [&](const Position& point, std::int64_t plane) {
    double sum = 0;
    for (std::size_t axis = 0; axis < x.grid().rank(); ++axis) {
      for (const int side : {-1, 1}) {
        Position neighbour = point;
        neighbour[axis] += side;
        sum += padded.at(neighbour, plane) - padded.at(point, plane);
      }
    }
    return sum;
  });
}

/// y(p) = sum of h(k) x(p + k - origin); or, to convolve, the textbook's sum of h(k) x(p - k + m - 1 -
/// origin).
Array filtered(const Array& x, const Array& filter, Border border, bool convolved) {
  Position origin{};
  std::vector<std::int64_t> grid = x.grid().extents();
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    const std::int64_t reach = filter.grid()[axis] - 1;
    origin[axis] = border == Border::Valid ? 0 : border == Border::Full ? reach : reach / 2;
    grid[axis] += 2 * origin[axis] - reach;
  }
  const PaddedField padded(x, border);
  const PaddedField weights(filter, Border::Zero);
  const std::vector<Position> taps = points_of(filter.grid());
  const FieldType type{grid, x.tensor().rank() > 0 ? x.tensor() : filter.tensor(),
                       std::max(x.element(), filter.element())};
  return tabulated(type, [&](const Position& point, std::int64_t plane) {
    double sum = 0;
    for (const Position& tap : taps) {
      Position from = point;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        from[axis] += (convolved ? taps.back()[axis] - tap[axis] : tap[axis]) - origin[axis];
      }
      sum += weights.at(tap, plane) * padded.at(from, plane);
    }
    return sum;
  });
}

void expect_filters_match(const FieldType& type, const FieldType& filter_type, Border border) {
  SCOPED_TRACE(to_string(type) + " under " + to_string(filter_type) + ", " + to_string(border));
  const Array x = whole_numbers(type, 1);
  const Array h = whole_numbers(filter_type, 2);
  Graph g;
  const Field correlation = cross_correlate(g.constant(x), g.constant(h), border);
  const Field convolution = convolve(g.constant(x), g.constant(h), border);
  EXPECT_TRUE(same_bits(value_of(g, correlation), filtered(x, h, border, false)));
  EXPECT_TRUE(same_bits(value_of(g, convolution), filtered(x, h, border, true)));
}

TEST_F(Shift, MovesContentToHigherIndices) {
  const Field x = g.constant(row({1, 2, 3, 4}));
  EXPECT_TRUE(gives(shift(x, {2}), row({0, 0, 1, 2})));
  EXPECT_TRUE(gives(shift(x, {2}, Border::Clamp), row({1, 1, 1, 2})));
  EXPECT_TRUE(gives(shift(x, {1}, Border::Cyclic), row({4, 1, 2, 3})));
  EXPECT_TRUE(gives(shift(x, {2}, Border::Mirror), row({3, 2, 1, 2})));
  EXPECT_TRUE(gives(shift(x, {-2}, Border::Mirror), row({3, 4, 3, 2})));
  const Field image = g.constant(floats({2, 3}, {1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(gives(shift(image, {1, -1}), floats({2, 3}, {0, 0, 0, 2, 3, 0})));
}

TEST_F(Shift, EqualsAWindowOnThePaddedField) {
  std::vector<Shape> all_offsets{{},       {0, 0},    {1, 0},     {0, -1},    {-2, 3},
                                 {9, -11}, {0, 0, 1}, {1, -2, 3}, {-7, 9, -6}};
  for (int offset = -13; offset <= 13; ++offset) all_offsets.push_back({offset});
  for (const Shape& offsets : all_offsets) {
    for (const FieldType& type : types_of_rank(offsets.rank())) {
      const Array x = random_array(type, 1);
      for (const Border border : same_size_borders) {
        Graph graph;
        EXPECT_TRUE(same_bits(value_of(graph, shift(graph.constant(x), offsets, border)),
                              shifted(x, offsets, border)))
            << to_string(offsets) << ", " << to_string(border);
      }
    }
  }
}

TEST_F(Shift, TakesTheExtremeOffsets) {
  const Array array = row({1, 2, 3, 4, 5, 6});
  const Field x = g.constant(array);
  for (const Border border : same_size_borders) {
    // Six cells repeat every 6 when cyclic and every 10 when mirrored. Modulo 30, 2^63 - 1 is 7 and -2^63 is
    // -8.
    EXPECT_TRUE(gives(shift(x, {INT64_MAX}, border), shifted(array, {7}, border))) << to_string(border);
    EXPECT_TRUE(gives(shift(x, {INT64_MIN}, border), shifted(array, {-8}, border))) << to_string(border);
  }
}

TEST_F(Shift, AppliesTheBorderAtEveryStage) {
  const Field x = g.constant(row({1, 2, 3}));
  EXPECT_TRUE(gives(shift(shift(x, {1}), {-1}), row({1, 2, 0})));
  EXPECT_TRUE(gives(shift(x + 10, {1}), row({0, 11, 12})));
}

TEST_F(Shift, GivesTrueZerosWhateverTheFarEdgeHolds) {
  EXPECT_TRUE(gives(shift(g.constant(row({1, -2, infinity, not_a_number})), {3}), row({0, 0, 0, 1})));
}

TEST_F(Laplacian, OfAPointIsTheFivePointStencil) {
  const Field x = g.constant(floats({3, 3}, {0, 0, 0, 0, 1, 0, 0, 0, 0}));
  EXPECT_TRUE(gives(laplacian(x, Border::Zero), floats({3, 3}, {0, 1, 0, 1, -4, 1, 0, 1, 0})));
}

TEST_F(Laplacian, OfSquaresIsTwoAwayFromTheEdges) {
  const Field x = g.constant(row({1, 4, 9, 16}));
  EXPECT_TRUE(gives(laplacian(x, Border::Zero), row({2, 2, 2, -23})));
  EXPECT_TRUE(gives(laplacian(x, Border::Clamp), row({3, 2, 2, -7})));
  EXPECT_TRUE(gives(laplacian(x, Border::Cyclic), row({18, 2, 2, -22})));
  EXPECT_TRUE(gives(laplacian(x, Border::Mirror), row({6, 2, 2, -14})));
}

TEST_F(Laplacian, EqualsDifferencesOnThePaddedField) {
  for (const std::size_t rank : {1, 2, 3}) {
    for (const FieldType& type : types_of_rank(rank)) {
      const Array x = whole_numbers(type, 1);
      for (const Border border : same_size_borders) {
        Graph graph;
        EXPECT_TRUE(same_bits(value_of(graph, laplacian(graph.constant(x), border)), laplacian_of(x, border)))
            << to_string(border);
      }
    }
  }
}

// Each tap of these filters has its own decimal digit, so a result spells out the cells that it read.
TEST_F(Convolution, MatchesScipyWithAFilterLongerThanTheField) {
  const Field x = g.constant(row({1, 2, 3}));
  const Field h = g.constant(row({1e6, 1e5, 1e4, 1000, 100, 10, 1}));
  // scipy.ndimage.correlate and convolve, with the modes constant, nearest, wrap and mirror.
  EXPECT_TRUE(gives(cross_correlate(x, h, Border::Zero), row({1230, 12300, 123000})));
  EXPECT_TRUE(gives(cross_correlate(x, h, Border::Clamp), row({1111233, 1112333, 1123333})));
  EXPECT_TRUE(gives(cross_correlate(x, h, Border::Cyclic), row({1231231, 2312312, 3123123})));
  EXPECT_TRUE(gives(cross_correlate(x, h, Border::Mirror), row({2321232, 3212321, 2123212})));
  EXPECT_TRUE(gives(convolve(x, h, Border::Zero), row({321000, 32100, 3210})));
  EXPECT_TRUE(gives(convolve(x, h, Border::Clamp), row({3321111, 3332111, 3333211})));
  EXPECT_TRUE(gives(convolve(x, h, Border::Cyclic), row({1321321, 2132132, 3213213})));
  EXPECT_TRUE(gives(convolve(x, h, Border::Mirror), row({2321232, 1232123, 2123212})));
}

TEST_F(Convolution, MatchesNumpyWithAnEvenFilter) {
  const Field x = g.constant(row({1, 2, 3}));
  const Field h = g.constant(row({10, 1}));
  EXPECT_TRUE(gives(cross_correlate(x, h, Border::Valid), row({12, 23})));
  EXPECT_TRUE(gives(cross_correlate(x, h, Border::Full), row({1, 12, 23, 30})));
  EXPECT_TRUE(gives(convolve(x, h, Border::Valid), row({21, 32})));
  EXPECT_TRUE(gives(convolve(x, h, Border::Full), row({10, 21, 32, 3})));
}

TEST_F(Convolution, OfAPointIsTheFilterAndCorrelationReversesIt) {
  const Field point = g.constant(floats({1, 1}, {1}));
  const Field h = g.constant(floats({2, 3}, {1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(gives(convolve(point, h, Border::Full), floats({2, 3}, {1, 2, 3, 4, 5, 6})));
  EXPECT_TRUE(gives(cross_correlate(point, h, Border::Full), floats({2, 3}, {6, 5, 4, 3, 2, 1})));
}

TEST_F(Convolution, EqualsSumsOverThePaddedField) {
  const std::vector<Shape> filters{{1},       {2},       {3},       {4},    {6},    {15},
                                   {1, 1},    {3, 1},    {3, 5},    {2, 3}, {4, 2}, {1, 1, 1},
                                   {3, 1, 5}, {3, 3, 3}, {2, 1, 2}, {7, 11}};
  for (const Shape& taps : filters) {
    for (const FieldType& type : types_of_rank(taps.rank())) {
      const FieldType filter{taps, {}, type.element};
      expect_filters_match(type, filter, Border::Full);
      if (std::ranges::equal(taps, type.grid, std::less_equal()))
        expect_filters_match(type, filter, Border::Valid);
      if (taps.count() % 2 == 0) continue;
      for (const Border border : same_size_borders) expect_filters_match(type, filter, border);
    }
  }
}

TEST_F(Convolution, FiltersPlanesSeparatelyAndPromotes) {
  expect_filters_match({{4, 5}, {3}}, {{3, 3}, {3}}, Border::Mirror);
  expect_filters_match({{4, 5}}, {{3, 3}, {2, 2}}, Border::Clamp);
  expect_filters_match({{4, 5}}, {{2, 3}, {}, Element::Float64}, Border::Valid);
  expect_filters_match({{4, 5}, {}, Element::Float64}, {{2, 3}}, Border::Full);
}

TEST_F(Convolution, AddsItsTermsRowMajorWithOneRoundingEach) {
  const Array x = random_array({{5, 7}}, 1);
  const Array h = random_array({{5, 7}}, 2);
  const std::vector<float> cells = x.to_vector<float>();
  const std::vector<float> taps = h.to_vector<float>();
  float correlation = 0;
  float convolution = 0;
  for (std::size_t k = 0; k < cells.size(); ++k) {
    correlation = std::fma(taps[k], cells[k], correlation);
    convolution = std::fma(taps[taps.size() - 1 - k], cells[k], convolution);
  }
  EXPECT_TRUE(
      gives(cross_correlate(g.constant(x), g.constant(h), Border::Valid), floats({1, 1}, {correlation})));
  EXPECT_TRUE(gives(convolve(g.constant(x), g.constant(h), Border::Valid), floats({1, 1}, {convolution})));
}

}  // namespace
}  // namespace pinion::testing
