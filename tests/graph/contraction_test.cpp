#include "evaluation.hpp"

namespace pinion::testing {
namespace {

/// Three random fields, long enough that one rounding and two differ at many points.
class Contraction : public GraphTest {
 protected:
  static Array input(std::uint64_t seed, Element element = Element::Float32) {
    return random_array({{200}, {}, element}, seed);
  }

  template <class T>
  static Array on_host(T (*formula)(T a, T b, T c)) {
    const Element element = std::same_as<T, float> ? Element::Float32 : Element::Float64;
    std::vector<T> values = input(1, element).to_vector<T>();
    const std::vector<T> second = input(2, element).to_vector<T>();
    const std::vector<T> third = input(3, element).to_vector<T>();
    for (std::size_t at = 0; at < values.size(); ++at)
      values[at] = formula(values[at], second[at], third[at]);
    return {{200}, values};
  }

  Field x = g.constant(input(1));
  Field y = g.constant(input(2));
  Field z = g.constant(input(3));
  Array rounded_once = on_host<float>([](float a, float b, float c) { return std::fma(a, b, c); });
  Array rounded_twice = on_host<float>([](float a, float b, float c) { return a * b + c; });
};

/// A float32 formula of `a`, `b` and `c`, which stand for `x`, `y` and `z`.
#define ON_HOST(formula) \
  on_host<float>([](float a, [[maybe_unused]] float b, [[maybe_unused]] float c) { return (formula); })

TEST_F(Contraction, ASumWithOneProductRoundsOnce) {
  ASSERT_FALSE(same_bits(rounded_once, rounded_twice));
  EXPECT_TRUE(gives(x * y + z, rounded_once));
  EXPECT_TRUE(gives(z + x * y, rounded_once));
  EXPECT_TRUE(gives(x * y - z, ON_HOST(std::fma(a, b, -c))));
  EXPECT_TRUE(gives(z - x * y, ON_HOST(std::fma(-a, b, c))));
}

TEST_F(Contraction, HoldsInFloat64) {
  const auto wide = [&](std::uint64_t seed) { return g.constant(input(seed, Element::Float64)); };
  EXPECT_TRUE(gives(wide(1) * wide(2) + wide(3),
                    on_host<double>([](double a, double b, double c) { return std::fma(a, b, c); })));
}

TEST_F(Contraction, TakesNumbersAndBroadcastOperands) {
  const Field rate = g.parameter("rate", 0.3);
  EXPECT_TRUE(gives(0.3 * x + z, ON_HOST(std::fma(0.3F, a, c))));
  EXPECT_TRUE(gives(1 - x * y, ON_HOST(std::fma(-a, b, 1.0F))));
  EXPECT_TRUE(gives(rate * x - rate, ON_HOST(std::fma(0.3F, a, -0.3F))));
}

TEST_F(Contraction, FusesEachLinkOfAChainAndOnlyTheLastFactor) {
  EXPECT_TRUE(gives(z + x * y - y * z, ON_HOST(std::fma(-b, c, std::fma(a, b, c)))));
  EXPECT_TRUE(gives((x * y + z) * x + y, ON_HOST(std::fma(std::fma(a, b, c), a, b))));
  EXPECT_TRUE(gives(x * y * z + x, ON_HOST(std::fma(a * b, c, a))));
}

TEST_F(Contraction, LeavesTwoProductsUnfused) {
  EXPECT_TRUE(gives(x * y + y * z, ON_HOST(a * b + b * c)));
  EXPECT_TRUE(gives(x * y - y * x, row(std::vector<float>(200, 0))));
}

TEST_F(Contraction, CountsSmallPowersAndExactDivisionsAsProducts) {
  EXPECT_TRUE(gives(sq(x) + z, ON_HOST(std::fma(a, a, c))));
  EXPECT_TRUE(gives(pow(x, 3) + z, ON_HOST(std::fma(a * a, a, c))));
  EXPECT_TRUE(gives(x * y + z / 2, ON_HOST(a * b + c / 2)));
  EXPECT_TRUE(gives(x * y + z / 3, ON_HOST(std::fma(a, b, c / 3))));
  EXPECT_TRUE(gives(x * y + z * 1, rounded_once));
}

TEST_F(Contraction, LeavesAProductOfAnotherTypeRounded) {
  const Field rate = g.parameter("rate", 0.3);
  EXPECT_TRUE(gives(x + rate * rate, ON_HOST(a + 0.3F * 0.3F)));
  EXPECT_TRUE(gives(x * y + g.parameter("zero", 0, Element::Float64), ON_HOST(a * b).as(Element::Float64)));
}

TEST_F(Contraction, DoesNotLookThroughAnotherOperator) {
  EXPECT_TRUE(gives(cast(x * y, Element::Float32) + z, rounded_twice));
  EXPECT_TRUE(gives(z - -(x * y), rounded_twice));
}

TEST_F(Contraction, IsNotChangedByProbesOrOtherUses) {
  const Field product = g.probe("product", x * y);
  g.probe("total", field_reduce_sum(product));
  g.state("kept", {200}).next(product);
  EXPECT_TRUE(gives(product + z, rounded_once));
  EXPECT_TRUE(gives(product, ON_HOST(a * b)));
}

TEST_F(Contraction, HoldsInRulesAndInitialValues) {
  const Field state = g.state("state", x);
  state.next(state * y + z);
  EXPECT_TRUE(gives(g.state("started", state * y + z), rounded_once));
  Interpreter run(g);
  run.step();
  EXPECT_TRUE(same_bits(run.read("state"), rounded_once));
}

TEST_F(Contraction, DoesNotLookIntoTheInitialValueOfAState) {
  const Field state = g.state("state", x * y);
  const Field copy = g.state("copy", state);
  EXPECT_TRUE(gives(state + z, rounded_twice));
  EXPECT_TRUE(gives(g.state("sum", state + z), rounded_twice));
  EXPECT_TRUE(gives(g.state("sum with the copy", copy + z), rounded_twice));
  EXPECT_TRUE(gives(g.state("sum with a product", state + y * z), ON_HOST(std::fma(b, c, a * b))));
}

}  // namespace
}  // namespace pinion::testing
