#include <Random123/philox.h>

#include <numbers>
#include <set>

#include "evaluation.hpp"

namespace pinion::testing {
namespace {

using Noise = GraphTest;
using Numbers = std::vector<double>;

/// What docs/operators.md specifies, on the generator of Philox's authors.
struct Stream {
  FieldType type;
  std::uint64_t seed;
  bool is_normal;

  Field field(Graph& g) const {
    return is_normal ? g.normal(type.grid, seed, type.element, type.tensor)
                     : g.uniform(type.grid, seed, type.element, type.tensor);
  }

  double number(const philox4x32_ctr_t& words, std::int64_t place) const {
    const bool is_wide = type.element == Element::Float64;
    const auto uniform = [&](std::int64_t k) {
      return is_wide ? ((words.v[2 * k] >> 5) * 0x1p26 + (words.v[2 * k + 1] >> 6)) * 0x1p-53
                     : (words.v[k] >> 8) * 0x1p-24;
    };
    if (!is_normal) return uniform(place);
    const std::int64_t first = place / 2 * 2;
    const double radial = is_wide ? 1 - uniform(first) : ((words.v[first] >> 1) + 1.0) * 0x1p-31;
    const double angle = 2 * std::numbers::pi * uniform(first + 1);
    return -std::sqrt(-2 * std::log(radial)) * (place == first ? std::cos(angle) : std::sin(angle));
  }

  Array at_step(std::uint64_t step) const {
    const Shape planar = concatenate({1}, concatenate(type.tensor, type.grid));
    const std::int64_t length = planar.extents().back();
    const std::int64_t per_block = type.element == Element::Float64 ? 2 : 4;
    const auto low = [](std::uint64_t bits) { return static_cast<std::uint32_t>(bits); };
    Numbers numbers(type.count());
    for (std::int64_t k = 0; k < type.count(); ++k) {
      const std::int64_t block = k / length * ((length + per_block - 1) / per_block) + k % length / per_block;
      const philox4x32_ctr_t counter = {
          {low(block), 0, low(step), low(step >> 32) ^ (is_normal ? 1U << 31 : 0)}};
      const philox4x32_ctr_t words = philox4x32_R(10, counter, {{low(seed), low(seed >> 32)}});
      numbers[k % type.grid.count() * type.tensor.count() + k / type.grid.count()] =
          number(words, k % length % per_block);
    }
    return Array(type.grid, type.tensor, numbers).as(type.element);
  }
};

void expect_stream(const Stream& stream, std::uint64_t first_step) {
  Graph g;
  g.probe("noise", stream.field(g));
  start_clock_at(g, first_step);
  Interpreter run(g);
  const double tolerance = stream.type.element == Element::Float64 ? 1e-13 : 1e-5;
  for (std::uint64_t step = first_step; step < first_step + 3; ++step, run.step()) {
    EXPECT_TRUE(close_to(run.read("noise"), stream.at_step(step), stream.is_normal ? tolerance : 0))
        << "at step " << step;
  }
}

double mean_of_power(const Numbers& numbers, int power) {
  double sum = 0;
  for (const double number : numbers) sum += std::pow(number, power);
  return sum / static_cast<double>(numbers.size());
}

TEST_F(Noise, FollowsPhiloxAndTheDocumentedCounters) {
  const std::vector<FieldType> shapes = {{{}, {}},     {{}, {2, 5}},  {{9}, {}},
                                         {{5, 1}, {}}, {{3, 7}, {2}}, {{2, 3, 8}, {5, 7}}};
  for (const FieldType& shape : shapes) {
    for (const Element element : elements) {
      for (const bool is_normal : {false, true}) {
        expect_stream({{shape.grid, shape.tensor, element}, 0, is_normal}, 0);
        expect_stream({{shape.grid, shape.tensor, element}, 0xFEDCBA9889ABCDEF, is_normal}, (1ULL << 32) - 2);
      }
    }
  }
}

TEST_F(Noise, StartsWithPhiloxsKnownAnswer) {
  EXPECT_TRUE(gives(g.uniform({4}, 0) * (1 << 24), row({0x6627E8, 0xE169C5, 0xBC57AC, 0x9B00DB})));
}

TEST_F(Noise, HasTheMomentsOfItsDistribution) {
  // The bounds are about four standard errors of 40,000 numbers.
  for (const Element element : elements) {
    const Numbers flat = value_of(g, g.uniform({200, 200}, 1, element)).to_vector<double>();
    EXPECT_GE(std::ranges::min(flat), 0);
    EXPECT_LT(std::ranges::max(flat), 1);
    for (int power = 1; power <= 4; ++power)
      EXPECT_NEAR(mean_of_power(flat, power), 1.0 / (power + 1), 0.006);
    const Numbers bell = value_of(g, g.normal({200, 200}, 1, element)).to_vector<double>();
    EXPECT_NEAR(mean_of_power(bell, 1), 0, 0.02);
    EXPECT_NEAR(mean_of_power(bell, 2), 1, 0.03);
    EXPECT_NEAR(mean_of_power(bell, 3), 0, 0.08);
    EXPECT_NEAR(mean_of_power(bell, 4), 3, 0.2);
  }
}

TEST_F(Noise, IsUncorrelatedBetweenSeedsStepsPlanesNeighboursAndDistributions) {
  const Shape grid = {60, 61};
  const Field planes = g.normal(grid, 1, Element::Float32, {2});
  const Field first = vector_element(planes, 0);
  const Field earlier = g.state("earlier", grid);
  earlier.next(first);
  const Field flat = (g.uniform(grid, 1) - 0.5) * std::sqrt(12.0);
  const std::vector<Field> others = {
      g.normal(grid, 2),           g.normal(grid, 1 + (1ULL << 32)), earlier, vector_element(planes, 1),
      shift_cyclic(first, {0, 1}), shift_cyclic(first, {1, 0}),      flat};
  g.probe("products", field_reduce_sum(first * vector_field(others)) / grid.count());
  // Sizes show a dependence that signs would hide.
  g.probe("of squares", field_reduce_sum((sq(first) - 1) * vector_field(others)) / grid.count());
  Interpreter run(g);
  run.step();
  for (const char* name : {"products", "of squares"})
    EXPECT_THAT(run.read(name).to_vector<double>(), ::testing::Each(::testing::DoubleNear(0, 0.09))) << name;
}

TEST_F(Noise, RepeatsAfterAResetAndCanStartAState) {
  const Stream stream{{{9}}, 5, false};
  g.probe("fresh", stream.field(g));
  g.state("kept", stream.field(g));
  Interpreter run(g);
  run.step(2);
  EXPECT_TRUE(same_bits(run.read("kept"), stream.at_step(0)));
  run.reset();
  EXPECT_TRUE(same_bits(run.read("fresh"), stream.at_step(0)));
}

TEST_F(Noise, RandomTakesEvenlySpacedLevelsWithBothEnds) {
  const Numbers numbers = value_of(g, random(g.full({{50}, {4}, Element::Float64}), 2)).to_vector<double>();
  EXPECT_EQ(std::set(numbers.begin(), numbers.end()), (std::set{0.0, 1.0 / 3, 2.0 / 3, 1.0}));
  const auto bytes = value_of(g, random(g.full({{2000}, {3}, Element::Color}), 8)).to_vector<std::uint8_t>();
  EXPECT_EQ(std::set(bytes.begin(), bytes.end()).size(), 256U);
}

TEST_F(Noise, RandomDiffersBetweenUsesAndSteps) {
  const Field s = g.state("s", {64});
  s.next(g.probe("first", random(s, 24)));
  g.probe("second", random(s, 24));
  Interpreter run(g);
  run.step();
  std::set<double> seen;
  for (const char* name : {"s", "first", "second"}) {
    for (const double number : run.read(name).to_vector<double>()) seen.insert(number);
  }
  EXPECT_EQ(seen.size(), 3 * 64U);
}

}  // namespace
}  // namespace pinion::testing
