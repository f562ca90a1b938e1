#include "evaluation.hpp"

namespace pinion::testing {
namespace {

using Broadcast = GraphTest;
using Promotion = GraphTest;
using Vectors = GraphTest;

TEST_F(Broadcast, AZeroDimensionalFieldCombinesWithAnyGrid) {
  const Field ten = g.constant(floats({}, {10}));
  for (const Shape& grid : {Shape{2}, Shape{2, 1}, Shape{1, 2, 1}}) {
    const Field x = g.constant(floats(grid, {1, 2}));
    EXPECT_TRUE(gives(x - ten, floats(grid, {-9, -8})));
    EXPECT_TRUE(gives(ten - x, floats(grid, {9, 8})));
  }
}

TEST_F(Broadcast, AScalarFieldScalesTheTensorAtItsOwnPoint) {
  // Grid and tensor are equally long, so lining up the wrong axes would still give a result.
  const Field vectors = g.constant(floats({2}, {2}, {1, 2, 3, 4}));
  EXPECT_TRUE(gives(g.constant(row({10, 100})) * vectors, floats({2}, {2}, {10, 20, 300, 400})));
  EXPECT_TRUE(gives(g.constant(floats({}, {2}, {10, 100})) * vectors, floats({2}, {2}, {10, 200, 30, 400})));
}

TEST_F(Broadcast, AZeroDimensionalVectorAndAScalarFieldGiveAVectorField) {
  const Field colour = g.constant(floats({}, {3}, {1, 2, 3}));
  EXPECT_TRUE(gives(colour * g.constant(row({1, 10})), floats({2}, {3}, {1, 2, 3, 10, 20, 30})));
}

TEST_F(Broadcast, TensorsLineUpFromTheLastAxisAndOnesStretch) {
  const Field column = g.constant(floats({}, {2, 1}, {10, 20}));
  const Field vector = g.constant(floats({}, {3}, {1, 2, 3}));
  EXPECT_TRUE(gives(column + vector, floats({}, {2, 3}, {11, 12, 13, 21, 22, 23})));
  EXPECT_TRUE(gives(vector + column, floats({}, {2, 3}, {11, 12, 13, 21, 22, 23})));
  EXPECT_TRUE(gives(g.constant(floats({}, {1, 1}, {5})) + vector, floats({}, {1, 3}, {6, 7, 8})));
}

TEST_F(Broadcast, WhereBroadcastsAllThreeOperands) {
  const Array condition = floats({2}, {2, 1, 1}, {1, 0, 0, 1});
  const Array a = random_array({{}, {3, 1}}, 1);
  const Array b = random_array({{2}, {4}}, 2);
  std::vector<float> expected;
  for (std::size_t point = 0; point < 2; ++point) {
    for (std::size_t i = 0; i < 2; ++i) {
      for (std::size_t j = 0; j < 3; ++j) {
        for (std::size_t k = 0; k < 4; ++k) expected.push_back(point == i ? a.at(j) : b.at(point * 4 + k));
      }
    }
  }
  EXPECT_TRUE(
      gives(where(g.constant(condition), g.constant(a), g.constant(b)), floats({2}, {2, 3, 4}, expected)));
}

TEST_F(Broadcast, WorksAtTheLargestRanks) {
  const Field a = g.constant(floats({1, 1, 2}, {2, 1, 1, 1, 1}, {10, 20, 30, 40}));
  const Field b = g.constant(floats({}, {2}, {1, 2}));
  EXPECT_TRUE(gives(a + b, floats({1, 1, 2}, {2, 1, 1, 1, 2}, {11, 12, 21, 22, 31, 32, 41, 42})));
}

TEST_F(Promotion, Float32WithFloat64GivesFloat64) {
  const Field narrow = g.constant(row({0.1F}));
  const Field wide = g.constant(doubles({}, {0.1}));
  EXPECT_TRUE(gives(narrow - wide, doubles({1}, {double{0.1F} - 0.1})));
  EXPECT_TRUE(gives(wide < narrow, doubles({1}, {1})));
}

TEST_F(Promotion, ANumberTakesTheTypeOfTheField) {
  const Field narrow = g.constant(row({0.1F}));
  const Field wide = g.constant(doubles({1}, {0.1}));
  EXPECT_TRUE(gives(narrow == 0.1, row({1})));
  EXPECT_TRUE(gives(narrow - 0.1, row({0})));
  EXPECT_TRUE(gives(wide == 0.1, doubles({1}, {1})));
  EXPECT_TRUE(gives(wide == 0.1F, doubles({1}, {0})));
}

TEST_F(Promotion, AFloat64ConditionIsTestedAsItIsAndWidensNothing) {
  const Field condition = g.constant(doubles({2}, {1e-300, 0}));
  const Field narrow = g.constant(row({1, 2}));
  EXPECT_TRUE(gives(where(condition, narrow, 0.1), row({1, 0.1F})));
  EXPECT_TRUE(gives(where(condition, 1, 0.1), doubles({2}, {1, 0.1})));
  EXPECT_TRUE(gives(where(narrow - 2, condition, narrow), doubles({2}, {1e-300, 2})));
}

TEST_F(Vectors, ComponentsArePackedInOrder) {
  const Field a = g.constant(floats({1, 2}, {1, 2}));
  const Field b = g.constant(floats({1, 2}, {not_a_number, 4}));
  EXPECT_TRUE(gives(vector_field({a, b, a}), floats({1, 2}, {3}, {1, not_a_number, 1, 2, 4, 2})));
  EXPECT_TRUE(gives(vector_field({a}), floats({1, 2}, {1}, {1, 2})));
}

TEST_F(Vectors, AnElementIsAScalarField) {
  const Field x = g.constant(floats({2}, {3}, {1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(gives(vector_element(x, 0), row({1, 4})));
  EXPECT_TRUE(gives(vector_element(x, 2), row({3, 6})));
}

TEST_F(Vectors, UnpackingAndPackingGivesTheFieldBack) {
  for (const Element element : elements) {
    for (const Shape& grid : {Shape{}, Shape{4}, Shape{1, 1}, Shape{2, 3, 4}}) {
      const Array array = random_array({grid, {5}, element}, 1);
      const Field x = g.constant(array);
      std::vector<Field> components(5);
      for (std::size_t k = 0; k < components.size(); ++k) components[k] = vector_element(x, k);
      EXPECT_TRUE(gives(vector_field(components), array));
    }
  }
}

}  // namespace
}  // namespace pinion::testing
