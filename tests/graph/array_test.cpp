#include <cstring>

#include "evaluation.hpp"

namespace pinion::testing {
namespace {

using ::testing::ElementsAre;

TEST(Shape, GivesRankCountAndExtents) {
  const Shape shape{2, 3U, std::size_t{4}};
  EXPECT_EQ(shape.rank(), 3U);
  EXPECT_EQ(shape.count(), 24);
  EXPECT_EQ(shape[2], 4);
  EXPECT_THAT(shape.extents(), ElementsAre(2, 3, 4));
  EXPECT_EQ(concatenate(shape, {5}), (Shape{2, 3, 4, 5}));
}

TEST(Shape, OfNoAxesHoldsOnePointButIsNotOneLong) {
  EXPECT_EQ(Shape{}.rank(), 0U);
  EXPECT_EQ(Shape{}.count(), 1);
  EXPECT_NE(Shape{}, Shape{1});
}

TEST(Shape, RefusesAMissingAxisWithAnError) {
  const Shape shape{2, 3};
  EXPECT_THAT([&] { return shape[2]; }, fails_with("{2, 3}", "axis 2"));
}

TEST(FieldType, GivesItsSizeAndName) {
  const FieldType colour{{480, 640}, {3}, Element::Float64};
  EXPECT_EQ(colour.axes(), (Shape{480, 640, 3}));
  EXPECT_EQ(colour.count(), 921'600);
  EXPECT_EQ(colour.bytes(), 7'372'800U);
  EXPECT_EQ(to_string(colour), "float64{480, 640}x{3}");
  EXPECT_EQ(to_string(FieldType{}), "float32{}");
  EXPECT_EQ((FieldType{{1 << 20, 1 << 20}}.bytes()), std::size_t{1} << 42);
}

TEST(Array, KeepsItsTypeAndValues) {
  const Array array({1, 2}, {2}, std::vector<double>{1, 2, 3, 0.1});
  EXPECT_EQ(array.type(), (FieldType{{1, 2}, {2}, Element::Float64}));
  EXPECT_THAT(array.to_vector<double>(), ElementsAre(1, 2, 3, 0.1));
  EXPECT_THAT(array.to_vector<float>(), ElementsAre(1, 2, 3, 0.1F));
  EXPECT_EQ(array.at(3), 0.1);
  EXPECT_EQ(array.bytes().size(), 32U);
  EXPECT_THAT([&] { array.at(4); }, fails_with("position 4", "float64{1, 2}x{2}"));
}

TEST(Array, CopiesShareTheValues) {
  const Array array = row({1, 2, 3});
  EXPECT_EQ(Array(array).bytes().data(), array.bytes().data());
}

TEST(Array, RoundsAndWidens) {
  EXPECT_TRUE(same_bits(doubles({2}, {0.1, -0.0}).as(Element::Float32), row({0.1F, -0.0F})));
  EXPECT_TRUE(same_bits(row({0.1F}).as(Element::Float64), doubles({1}, {0.1F})));
}

TEST(Array, MovesAxesBetweenGridAndTensor) {
  const Array image = floats({1, 2, 2}, {1, 2, 3, 4});
  EXPECT_TRUE(same_bits(image.with_grid_rank(2), floats({1, 2}, {2}, {1, 2, 3, 4})));
  EXPECT_TRUE(same_bits(image.with_grid_rank(0).with_grid_rank(3), image));
  EXPECT_THAT([&] { image.with_grid_rank(4); }, fails_with<TypeError>("float32{1, 2, 2}", "4 axes"));
  EXPECT_THAT([] { floats({1, 1}, {1, 1}, {7}).with_grid_rank(4); }, fails_with<TypeError>("3 grid axes"));
}

TEST(Array, IsFilledThroughItsBytes) {
  const std::array<double, 2> source{0.1, -2};
  const Array array = Array::filled_by({{2}, {}, Element::Float64}, [&](std::span<std::byte> bytes) {
    ASSERT_EQ(bytes.size(), sizeof source);
    std::memcpy(bytes.data(), source.data(), bytes.size());
  });
  EXPECT_TRUE(same_bits(array, doubles({2}, {0.1, -2})));
}

TEST(Array, RefusesTheWrongCountOfValues) {
  EXPECT_THAT([] { floats({2, 3}, {1, 2}); }, fails_with<TypeError>("6 values for float32{2, 3}", "got 2"));
  EXPECT_THAT([] { doubles({}, {1, 2}); }, fails_with<TypeError>("1 values for float64{}", "got 2"));
}

TEST(Array, RefusesShapesBeyondTheLimits) {
  EXPECT_THAT([] { floats({1, 1, 1, 1}, {7}); }, fails_with<TypeError>("at most 3 grid axes"));
  EXPECT_THAT([] { floats({}, {1, 1, 1, 1, 1, 1}, {7}); }, fails_with<TypeError>("at most 5 tensor axes"));
  EXPECT_THAT([] { floats({0}, {}); }, fails_with<TypeError>("at least 1 long", "{0}"));
  EXPECT_THAT([] { floats({-1, -1}, {7}); }, fails_with<TypeError>("at least 1 long", "{-1, -1}"));
  // The count wraps round to 0 in 64 bits.
  const Shape huge{1LL << 32, 1LL << 32};
  EXPECT_THAT([&] { floats(huge, {}); }, fails_with<TypeError>("2^40"));
  EXPECT_THAT([&] { Array::filled_by({huge}, [](auto) {}); }, fails_with<TypeError>("2^40"));
}

}  // namespace
}  // namespace pinion::testing
