#include <functional>

#include "evaluation.hpp"
#include "support/refusal.hpp"

namespace pinion::testing {
namespace {

class TypeErrors : public GraphTest {
 protected:
  Field a = g.state("a", {2, 3});
  Field b = g.state("b", {3, 2}, 0, Element::Float64);
  Field point = g.state("point", {});
  Field pairs = g.constant(random_array({{3}, {2}}, 1));
  Field triples = g.constant(random_array({{3}, {3}}, 1));
  Field empty;

  const std::string equal_grids = "equal grids, or a 0-D field";
  const std::string a_and_b = "float32{2, 3} and float64{3, 2}";
};

TEST_F(TypeErrors, InfixOperatorsRefuseUnequalGrids) {
  REFUSAL(a + b).says("operator+", equal_grids, a_and_b);
  REFUSAL(a - b).says("operator-", equal_grids, a_and_b);
  REFUSAL((a * b)).says("operator*", equal_grids, a_and_b);
  REFUSAL(a / b).says("operator/", equal_grids, a_and_b);
  REFUSAL(a % b).says("operator%", equal_grids, a_and_b);
  REFUSAL(a < b).says("operator<", equal_grids, a_and_b);
  REFUSAL(a <= b).says("operator<=", equal_grids, a_and_b);
  REFUSAL(a > b).says("operator>", equal_grids, a_and_b);
  REFUSAL(a >= b).says("operator>=", equal_grids, a_and_b);
  REFUSAL(a == b).says("operator==", equal_grids, a_and_b);
  REFUSAL(a != b).says("operator!=", equal_grids, a_and_b);
}

TEST_F(TypeErrors, CompoundAssignmentRefusesAndKeepsItsTarget) {
  REFUSAL(a += b).says("operator+", equal_grids, a_and_b);
  REFUSAL(a -= b).says("operator-", equal_grids, a_and_b);
  REFUSAL(a *= b).says("operator*", equal_grids, a_and_b);
  REFUSAL(a /= b).says("operator/", equal_grids, a_and_b);
  EXPECT_TRUE(gives(a, floats({2, 3}, {0, 0, 0, 0, 0, 0})));
}

TEST_F(TypeErrors, PointwiseFunctionsRefuseUnequalGrids) {
  REFUSAL(min(a, b)).says("min", equal_grids, a_and_b);
  REFUSAL(max(a, b)).says("max", equal_grids, a_and_b);
  REFUSAL(atan2(a, b)).says("atan2", equal_grids, a_and_b);
  REFUSAL(pow(a, b)).says("pow", equal_grids, a_and_b);
  REFUSAL(where(a, b, 0)).says("where", equal_grids, a_and_b + " and a number");
  REFUSAL(where(1, a, b)).says("where", equal_grids, "a number and " + a_and_b);
}

TEST_F(TypeErrors, GridAxesNeverStretch) {
  REFUSAL(a + g.state("row", {1, 3})).says("operator+", equal_grids, "float32{2, 3} and float32{1, 3}");
  REFUSAL(a + g.state("line", {3})).says("operator+", equal_grids, "float32{2, 3} and float32{3}");
}

TEST_F(TypeErrors, TensorsMustBroadcast) {
  const std::string got = "float32{3}x{2} and float32{3}x{3}";
  REFUSAL(pairs + triples).says("operator+", "tensor shapes that broadcast", got);
  REFUSAL(convolve(pairs, triples, Border::Zero)).says("convolve", "tensor shapes that broadcast", got);
}

TEST_F(TypeErrors, EveryOperatorRefusesAnEmptyField) {
  const auto check = [](const Refusal& refusal, const char* name) {
    refusal.says(name, "a field of a graph", "an empty Field");
  };
  check(REFUSAL(2 * empty), "operator*");
  check(REFUSAL(0.5 < empty), "operator<");
  check(REFUSAL(empty / 2), "operator/");
  check(REFUSAL(empty += 1), "operator+");
  check(REFUSAL(-empty), "operator-");
  check(REFUSAL(max(0, empty)), "max");
  check(REFUSAL(abs(empty)), "abs");
  check(REFUSAL(floor(empty)), "floor");
  check(REFUSAL(signum(empty)), "signum");
  check(REFUSAL(sq(empty)), "sq");
  check(REFUSAL(sqrt(empty)), "sqrt");
  check(REFUSAL(reciprocal(empty)), "reciprocal");
  check(REFUSAL(exp(empty)), "exp");
  check(REFUSAL(log(empty)), "log");
  check(REFUSAL(sin(empty)), "sin");
  check(REFUSAL(cos(empty)), "cos");
  check(REFUSAL(tan(empty)), "tan");
  check(REFUSAL(asin(empty)), "asin");
  check(REFUSAL(acos(empty)), "acos");
  check(REFUSAL(sinh(empty)), "sinh");
  check(REFUSAL(cosh(empty)), "cosh");
  check(REFUSAL(tanh(empty)), "tanh");
  check(REFUSAL(cast(empty, Element::Float64)), "cast");
  check(REFUSAL(vector_field({a, empty})), "vector_field");
  check(REFUSAL(vector_element(empty, 0)), "vector_element");
  check(REFUSAL(shift(empty, {1})), "shift");
  check(REFUSAL(laplacian(empty, Border::Zero)), "laplacian");
  check(REFUSAL(cross_correlate(empty, a, Border::Full)), "cross_correlate");
  check(REFUSAL(convolve(a, empty, Border::Full)), "convolve");
  check(REFUSAL(field_reduce_sum(empty)), "field_reduce_sum");
  check(REFUSAL(field_reduce_min(empty)), "field_reduce_min");
  check(REFUSAL(field_reduce_max(empty)), "field_reduce_max");
  check(REFUSAL(empty.next(a)), "next");
  check(REFUSAL(a.next(empty)), "next");
  check(REFUSAL(g.state("s", empty)), "state");
  check(REFUSAL(g.probe("p", empty)), "probe");
  EXPECT_THAT([&] { empty.type(); }, fails_with<TypeError>("empty Field"));
}

TEST_F(TypeErrors, FieldsMustComeFromOneGraph) {
  const Field foreign = Graph().state("a", {2, 3});
  REFUSAL(a + foreign).says("operator+", "fields of one graph", "a field of another graph");
  REFUSAL(a.next(foreign)).says("next", "fields of one graph", "a field of another graph");
  REFUSAL(g.state("s", foreign)).says("state", "fields of one graph", "a field of another graph");
  REFUSAL(g.probe("p", foreign)).says("probe", "fields of one graph", "a field of another graph");
  REFUSAL(where(1, 2, 3)).says("where", "at least one field", "only numbers");
}

TEST_F(TypeErrors, VectorsNeedEqualScalarsAndAnIndexInRange) {
  const std::string scalars = "scalar fields of one type";
  const std::string element = "a field of vectors that have an element ";
  REFUSAL(vector_field({})).says("vector_field", "at least one field", "none");
  REFUSAL(vector_field({a, b})).says("vector_field", scalars, a_and_b);
  REFUSAL(vector_field({pairs})).says("vector_field", scalars, "float32{3}x{2}");
  REFUSAL(vector_element(pairs, 2)).says("vector_element", element + "2", "float32{3}x{2}");
  REFUSAL(vector_element(pairs, -1)).says("vector_element", element + "-1", "float32{3}x{2}");
  REFUSAL(vector_element(a, 0)).says("vector_element", element + "0", "float32{2, 3}");
}

TEST_F(TypeErrors, ShiftAndLaplacianNeedAxesAndASameSizeBorder) {
  const std::string borders = "Border::Zero, Clamp, Cyclic or Mirror";
  REFUSAL(shift(a, {1})).says("shift", "one offset for each grid axis", "float32{2, 3} and offsets {1}");
  REFUSAL(shift(a, {1, 1}, Border::Valid)).says("shift", borders, "Border::Valid");
  REFUSAL(laplacian(a, Border::Full)).says("laplacian", borders, "Border::Full");
  REFUSAL(laplacian(point, Border::Zero))
      .says("laplacian", "a field with at least one grid axis", "float32{}");
}

TEST_F(TypeErrors, AFilterMustSuitTheFieldAndTheBorder) {
  const std::string ranks = "a field and a filter with the same number of grid axes, at least 1";
  const std::string odd = "a filter with odd sides under Border::Clamp";
  const std::string smaller = "a filter no larger than the field under Border::Valid";
  REFUSAL(convolve(a, pairs, Border::Zero)).says("convolve", ranks, "float32{2, 3} and float32{3}x{2}");
  REFUSAL(convolve(point, point, Border::Zero)).says("convolve", ranks, "float32{} and float32{}");
  REFUSAL(cross_correlate(a, b, Border::Clamp)).says("cross_correlate", odd, a_and_b);
  REFUSAL(cross_correlate(a, b, Border::Valid)).says("cross_correlate", smaller, a_and_b);
}

TEST_F(TypeErrors, AStateTakesOneRuleOfItsOwnType) {
  const std::string type = "float32{2, 3} for the state 'a'";
  const Field wide = cast(a, Element::Float64);
  REFUSAL(a.next(b)).says("next", type, "float64{3, 2}");
  REFUSAL(a.next(point)).says("next", type, "float32{}");
  REFUSAL(a.next(wide)).says("next", type, "float64{2, 3} (convert a field with cast, an array with as)");
  a.next(a + 1);
  REFUSAL(a.next(a)).says("next", "one rule for each state", "a second one for 'a'");
}

TEST_F(TypeErrors, OnlyAStateTakesARule) {
  const std::string sum = "operator+ (type_error_test.cpp:" + std::to_string(__LINE__ + 1) + ")";
  REFUSAL((a + 1).next(a)).says("next", "to be called on a state", sum);
  REFUSAL(g.parameter("rate", 1).next(point)).says("next", "to be called on a state", "'rate'");
}

TEST_F(TypeErrors, NamesMustBeNewAndPrintable) {
  const std::string unused = "a name that is not yet in use";
  const std::string printable = "a name of 1 to 256 bytes with no control characters";
  g.probe(std::string(256, 'n'), a);
  REFUSAL(g.state("a", {2})).says("state", unused, "'a'");
  REFUSAL(g.state("a", a.grid())).says("state", unused, "'a'");
  REFUSAL(g.state("a", row({1}))).says("state", unused, "'a'");
  REFUSAL(g.state("a", b)).says("state", unused, "'a'");
  REFUSAL(g.parameter("a", 1)).says("parameter", unused, "'a'");
  REFUSAL(g.probe("a", b)).says("probe", unused, "'a'");
  REFUSAL(g.state("", {2})).says("state", printable, "one of 0 bytes");
  REFUSAL(g.parameter("a\nb", 1)).says("parameter", printable, "one of 3 bytes");
  REFUSAL(g.probe(std::string(257, 'n'), a)).says("probe", printable, "one of 257 bytes");
}

TEST_F(TypeErrors, GridsMustBeWithinTheLimits) {
  const std::string countable = "axes at least 1 long, and at most 2^40 numbers in all";
  const Field largest = g.state("largest", {1 << 20, 1 << 20});
  REFUSAL(g.state("s", {1, 1, 1, 1})).says("state", "at most 3 grid axes", "float32{1, 1, 1, 1}");
  REFUSAL(g.state("s", {0})).says("state", countable, "float32{0}");
  REFUSAL(g.state("s", {INT64_MAX, 2})).says("state", countable, "float32{9223372036854775807, 2}");
  REFUSAL(g.coordinate({4, -1}, 0)).says("coordinate", countable, "float32{4, -1}");
  REFUSAL(g.coordinate({4}, 1)).says("coordinate", "an axis of the grid, counted from 0", "axis 1 of {4}");
  REFUSAL(vector_field({largest, largest})).says("vector_field", countable, "float32{1048576, 1048576}x{2}");
  REFUSAL(convolve(largest, a, Border::Full)).says("convolve", countable, "float32{1048577, 1048578}");
}

}  // namespace
}  // namespace pinion::testing
