#include <algorithm>

#include "evaluation.hpp"

namespace pinion::testing {
namespace {

using Pointwise = GraphTest;
using Wide = long double;

/// An operator of one or two fields, and its formula in a wider type.
struct Formula {
  const char* name;
  Field (*build)(const Field& a, const Field& b);
  Wide (*reference)(Wide a, Wide b);
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORMULA(on_fields, on_numbers)                                                     \
  Formula {                                                                                \
    #on_fields, [](const Field& a, [[maybe_unused]] const Field& b) { return on_fields; }, \
        [](Wide a, [[maybe_unused]] Wide b) -> Wide { return on_numbers; }                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

const std::array formulas{
    FORMULA(a + b, a + b),
    FORMULA(a - b, a - b),
    FORMULA((a * b), (a * b)),
    FORMULA(a / b, a / b),
    FORMULA(a % b, std::fmod(a, b)),
    FORMULA(-a, -a),
    FORMULA(a < b, a < b),
    FORMULA(a <= b, a <= b),
    FORMULA(a > b, a > b),
    FORMULA(a >= b, a >= b),
    FORMULA(a == b, a == b),
    FORMULA(a != b, a != b),
    FORMULA(min(a, b), std::isunordered(a, b) ? not_a_number : std::min(b, a)),
    FORMULA(max(a, b), std::isunordered(a, b) ? not_a_number : std::max(b, a)),
    FORMULA(where(a, b, 7), a == 0 ? 7 : b),
    FORMULA(atan2(a, b), std::atan2(a, b)),
    FORMULA(pow(a, b), std::pow(a, b)),
    FORMULA(pow(2, a), std::exp2(a)),
    FORMULA(pow(a, -1), 1 / a),
    FORMULA(pow(a, 0), std::pow(a, 0)),
    FORMULA(pow(a, 1), a),
    FORMULA(pow(a, 2), std::pow(a, 2)),
    FORMULA(pow(a, 2.5), std::pow(a, 2.5L)),
    FORMULA(pow(a, 3), std::pow(a, 3)),
    FORMULA(pow(a, 4), std::pow(a, 4)),
    FORMULA(pow(a, 5), std::pow(a, 5)),
    FORMULA(abs(a), std::abs(a)),
    FORMULA(floor(a), std::floor(a)),
    FORMULA(signum(a), (a > 0) - (a < 0)),
    FORMULA(sq(a), std::pow(a, 2)),
    FORMULA(sqrt(a), std::sqrt(a)),
    FORMULA(reciprocal(a), 1 / a),
    FORMULA(exp(a), std::exp(a)),
    FORMULA(log(a), std::log(a)),
    FORMULA(sin(a), std::sin(a)),
    FORMULA(cos(a), std::cos(a)),
    FORMULA(tan(a), std::tan(a)),
    FORMULA(asin(a), std::asin(a)),
    FORMULA(acos(a), std::acos(a)),
    FORMULA(sinh(a), std::sinh(a)),
    FORMULA(cosh(a), std::cosh(a)),
    FORMULA(tanh(a), std::tanh(a)),
};

/// Within a few roundings, but exactly so for NaN, infinities and the signs of zeros.
bool is_close(double got, Wide expected, Element element) {
  if (std::isnan(expected)) return std::isnan(got);
  if (expected == 0 || std::isinf(expected))
    return got == expected && std::signbit(got) == std::signbit(expected);
  return std::abs(got - expected) <= std::abs(expected) * (element == Element::Float32 ? 0x1p-21 : 0x1p-50);
}

void expect_formulas_hold(const Array& a, const Array& b) {
  for (const Formula& formula : formulas) {
    SCOPED_TRACE(formula.name + (" on " + to_string(a.type())));
    Graph g;
    const Array got = value_of(g, formula.build(g.constant(a), g.constant(b)));
    ASSERT_EQ(got.type(), a.type());
    for (std::int64_t at = 0; at < a.type().count(); ++at) {
      EXPECT_PRED3(is_close, got.at(at), formula.reference(a.at(at), b.at(at)), a.element())
          << "a = " << a.at(at) << ", b = " << b.at(at);
    }
  }
}

TEST_F(Pointwise, FollowsItsFormulaAtEveryRankAndElement) {
  for (const Element element : elements) {
    for (const Shape& grid : {Shape{}, Shape{7}, Shape{1, 1}, Shape{3, 5}, Shape{2, 1, 3}}) {
      for (const Shape& tensor : {Shape{}, Shape{3}, Shape{2, 2}}) {
        const FieldType type{grid, tensor, element};
        expect_formulas_hold(random_array(type, 1, -2, 2), random_array(type, 2, -2, 2));
      }
    }
  }
}

TEST_F(Pointwise, FollowsItsFormulaOnEveryPairOfSpecialValues) {
  const std::vector<float> special{not_a_number, -infinity, -2.5, -1, -0.0F, 0, 0.5, 1, 3, infinity};
  std::vector<float> a;
  std::vector<float> b;
  for (const float value : special) {
    a.insert(a.end(), special.size(), value);
    b.insert(b.end(), special.begin(), special.end());
  }
  for (const Element element : elements) expect_formulas_hold(row(a).as(element), row(b).as(element));
}

template <class T>
void expect_correct_rounding(Element element) {
  const Array a = random_array({{256}, {}, element}, 1, 0, 9);
  const Array b = random_array(a.type(), 2);
  Graph g;
  const Field x = g.constant(a);
  const Field y = g.constant(b);
  const auto got = value_of(g, vector_field({x + y, x - y, x * y, x / y, sqrt(x), x / 3, 3 / x, x / 8}));
  std::vector<T> expected;
  for (std::size_t at = 0; at < 256; ++at) {
    const auto p = static_cast<T>(a.at(at));
    const auto q = static_cast<T>(b.at(at));
    expected.insert(expected.end(), {p + q, p - q, p * q, p / q, std::sqrt(p), p / 3, 3 / p, p / 8});
  }
  EXPECT_TRUE(same_bits(got, Array({256}, {8}, expected)));
}

TEST_F(Pointwise, ArithmeticIsCorrectlyRounded) {
  expect_correct_rounding<float>(Element::Float32);
  expect_correct_rounding<double>(Element::Float64);
}

TEST_F(Pointwise, RemainderHasTheSignOfTheDividend) {
  const Field x = g.constant(row({7, -7, 5.5}));
  EXPECT_TRUE(gives(x % 3, row({1, -1, 2.5})));
  EXPECT_TRUE(gives(x % -3, row({1, -1, 2.5})));
  EXPECT_TRUE(gives(12 % x, row({5, 5, 1})));
}

TEST_F(Pointwise, OnlyNotEqualHoldsForNaN) {
  const Field x = g.constant(row({1, 2, 3, not_a_number}));
  EXPECT_TRUE(gives(x < 2, row({1, 0, 0, 0})));
  EXPECT_TRUE(gives(x <= 2, row({1, 1, 0, 0})));
  EXPECT_TRUE(gives(2 > x, row({1, 0, 0, 0})));
  EXPECT_TRUE(gives(2 >= x, row({1, 1, 0, 0})));
  EXPECT_TRUE(gives(2 == x, row({0, 1, 0, 0})));
  EXPECT_TRUE(gives(2 != x, row({1, 0, 1, 1})));
  EXPECT_TRUE(gives(x != x, row({0, 0, 0, 1})));  // NOLINT(misc-redundant-expression)
}

TEST_F(Pointwise, MinAndMaxPassNaNOnFromEitherSide) {
  const Field x = g.constant(row({1, 3, not_a_number}));
  EXPECT_TRUE(gives(min(x, 2), row({1, 2, not_a_number})));
  EXPECT_TRUE(gives(max(2, x), row({2, 3, not_a_number})));
  EXPECT_TRUE(gives(min(not_a_number, x), row({not_a_number, not_a_number, not_a_number})));
  EXPECT_TRUE(gives(max(x, not_a_number), row({not_a_number, not_a_number, not_a_number})));
}

TEST_F(Pointwise, WhereIgnoresTheSideNotChosen) {
  const Field x = g.constant(row({4, -1, 0}));
  EXPECT_TRUE(gives(where(x > 0, sqrt(x), -x), row({2, 1, -0.0F})));
  EXPECT_TRUE(gives(where(x, 1 / x, 9), row({0.25, -1, 9})));
  EXPECT_TRUE(gives(where(0, x, 9), row({9, 9, 9})));
  EXPECT_TRUE(gives(where(true, x, 9), row({4, -1, 0})));
}

TEST_F(Pointwise, NumbersThatLookLikeIdentitiesKeepIeeeResults) {
  const Field x = g.constant(row({-0.0F, -2, infinity, not_a_number}));
  EXPECT_TRUE(gives(x + 0, row({0, -2, infinity, not_a_number})));
  EXPECT_TRUE(gives(0 - x, row({0, 2, -infinity, not_a_number})));
  EXPECT_TRUE(gives(x * 0, row({-0.0F, -0.0F, not_a_number, not_a_number})));
  EXPECT_TRUE(gives(1 * x / 1, row({-0.0F, -2, infinity, not_a_number})));
  // The reciprocal of this divisor is infinite in float32.
  EXPECT_TRUE(gives(g.constant(row({0x1p-139F})) / 0x1p-140, row({2})));
}

TEST_F(Pointwise, CastRoundsToNearestAndWidensExactly) {
  const Field wide = g.constant(doubles({5}, {0.1, 1 + 0x1p-24, 1 + 0x3p-24, -1e300, 0x1p-149}));
  const Array narrow = row({0.1F, 1, 1 + 0x1p-22F, -infinity, 0x1p-149F});
  EXPECT_TRUE(gives(cast(wide, Element::Float32), narrow));
  EXPECT_TRUE(gives(cast(cast(wide, Element::Float32), Element::Float64), narrow.as(Element::Float64)));
}

}  // namespace
}  // namespace pinion::testing
