#include <functional>
#include <limits>
#include <locale>
#include <map>

#include "support/device.hpp"
#include "support/models.hpp"

namespace pinion::testing {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

class EachElement : public ::testing::TestWithParam<Element> {};

TEST_P(EachElement, FunctionsAreWithinOpenClsErrorBounds) {
  const Array values = random_array({{101}, {}, GetParam()}, 1, 0.05, 0.95);
  Graph g;
  const Field x = g.state("x", values);
  g.probe("all", vector_field({exp(x), log(x), sin(x), cos(x), tan(x), asin(x), acos(x), sinh(x), cosh(x),
                               tanh(x), atan2(x, -2), pow(x, 1.5)}));
  const Array got = compile(g).read("all");
  const double ulp = GetParam() == Element::Float32 ? 0x1p-23 : 0x1p-52;
  for (std::size_t at = 0, position = 0; at < 101; ++at) {
    const long double v = values.at(at);
    for (const long double expected :
         {std::exp(v), std::log(v), std::sin(v), std::cos(v), std::tan(v), std::asin(v), std::acos(v),
          std::sinh(v), std::cosh(v), std::tanh(v), std::atan2(v, -2.L), std::pow(v, 1.5L)}) {
      EXPECT_NEAR(got.at(position), expected, 16 * ulp * std::abs(expected)) << "function " << position % 12;
      ++position;
    }
  }
}

// A driver's vector functions share loops between lanes, so one odd lane can spoil its neighbours.
TEST_P(EachElement, FunctionsAreRightBesideExtremeValues) {
  const std::vector<double> extremes = {0,   -0.0,  0.7,   -2.5,     3,         80,
                                        1e9, -3e30, 1e-40, infinity, -infinity, nan};
  std::mt19937 random(1);
  Graph g;
  const auto state = [&](const char* name) {
    std::vector<double> values(2048);
    for (double& value : values) {
      value = extremes[random() % extremes.size()] *
              (random() % 2 == 0 ? 1 : std::ldexp(random() % 1000 + 1, -9));
    }
    return g.state(name, Array({values.size()}, values).as(GetParam()));
  };
  const Field x = state("x");
  const Field y = state("y");
  g.probe("all", vector_field({exp(x), log(x), sin(x), cos(x), tan(x), asin(x), acos(x), sinh(x), cosh(x),
                               tanh(x), atan2(x, y), pow(x, y), x % y}));
  Machine machine = compile(g);
  const std::vector<double> got = machine.read("all").to_vector<double>();
  const std::vector<double> expected = Interpreter(g).read("all").to_vector<double>();
  for (std::size_t at = 0, wrong = 0; at < got.size() && wrong < 10; ++at) {
    const double bound = std::isfinite(expected[at]) ? 4e-6 * std::abs(expected[at]) + 1e-43 : 0;
    if (::testing::Value(got[at], ::testing::NanSensitiveDoubleNear(expected[at], bound))) continue;
    ADD_FAILURE() << "function " << at % 13 << " at " << at / 13 << ": " << got[at] << " is not "
                  << expected[at];
    ++wrong;
  }

  // Among other neighbours, each number gives the same bits.
  const auto rotated = [](const Array& array) {
    std::vector<double> values = array.to_vector<double>();
    std::ranges::rotate(values, values.begin() + 3 * array.tensor().count());
    return Array(array.grid(), array.tensor(), values).as(array.element());
  };
  const Array before = machine.read("all");
  for (const char* name : {"x", "y"}) machine.write(name, rotated(machine.read(name)));
  EXPECT_TRUE(same_bits(machine.read("all"), rotated(before)));
}

TEST_P(EachElement, FunctionsGiveOneDeviceTheSameBitsUnderEverySchedule) {
  Graph g;
  const Shape grid = {19, 37};
  const Field u = g.state("u", random_array({grid, {}, GetParam()}, 2));
  const Field rate = g.parameter("rate", 0.3, GetParam());
  u.next(sin(laplacian(u, Border::Clamp)) * exp(-rate) + tanh(u) * cos(g.coordinate(grid, 0, GetParam())));
  Machine plain = compile(g, without(pass_names()));
  plain.step(5);
  for (const Schedules schedules : {Schedules::Gpu, Schedules::Cpu}) {
    Machine fused = compile(g, with_schedules(schedules, 2));
    fused.step(5);
    EXPECT_TRUE(same_fields(fused, plain));
  }
}

TEST_P(EachElement, SpecialValuesBehaveAsInTheInterpreter) {
  const std::vector<double> special = {0.0, -0.0, 1, -2.5, infinity, -infinity, nan, 1e-40, 3e38};
  std::vector<double> left;
  std::vector<double> right;
  for (const double a : special) {
    left.insert(left.end(), special.size(), a);
    right.insert(right.end(), special.begin(), special.end());
  }
  Graph g;
  const Field a = g.state("a", Array({left.size()}, left).as(GetParam()));
  const Field b = g.state("b", Array({right.size()}, right).as(GetParam()));
  g.probe("all", vector_field({a + b, a - b, a * b, a / b, a % b, a * b + a, -a, min(a, b), max(a, b), a < b,
                               a <= b, a == b, a != b, where(a, b, 7), abs(a), floor(a), signum(a), sqrt(a),
                               cast(cast(a, Element::Float32), GetParam())}));
  for (const Schedules schedules : {Schedules::Gpu, Schedules::Cpu})
    EXPECT_TRUE(runs_like_interpreter(g, with_schedules(schedules), {0}));
}

TEST_P(EachElement, LiteralsAreExactUnderALocaleWithCommas) {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::vector<double> numbers = {1234.5678, -0.0, 1e-44, 4.9e-324, infinity, -infinity, nan};
  Graph g;
  const Field zero = g.state("zero", {}, 0, GetParam());
  std::vector<Field> components(numbers.size());
  std::ranges::transform(numbers, components.begin(),
                         [&](double number) { return where(zero, zero, number); });
  g.probe("all", vector_field(components));
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Commas));
  const Array got = compile(g).read("all");
  std::locale::global(before);
  EXPECT_TRUE(same_bits(got, Array({}, {numbers.size()}, numbers).as(GetParam())));
}

INSTANTIATE_TEST_SUITE_P(Device, EachElement, ::testing::Values(Element::Float32, Element::Float64));

TEST(Reductions, GiveTheInterpretersBitsOverManyBlocksAndDoNotDrift) {
  const Array values = random_array({{701, 997}, {2}}, 3, 0, 1);
  Graph g;
  g.probe("sum", field_reduce_sum(g.state("x", values)));
  std::array<double, 2> exact{};
  for (std::int64_t at = 0; at < values.type().count(); ++at) exact[at % 2] += values.at(at);
  const Array interpreted = Interpreter(g).read("sum");
  for (const Schedules schedules : {Schedules::Gpu, Schedules::Cpu}) {
    const Array sum = compile(g, with_schedules(schedules)).read("sum");
    EXPECT_TRUE(same_bits(sum, interpreted));
    for (const int k : {0, 1}) EXPECT_NEAR(sum.at(k), exact[k], 1e-6 * exact[k]);
  }
}

TEST(Reductions, PassOnANanFromAnywhere) {
  Graph g;
  const Field x = g.state("x", {3, 7001});
  g.probe("all", vector_field({field_reduce_sum(x), field_reduce_min(x), field_reduce_max(x)}));
  Machine machine = compile(g);
  for (const std::size_t position : {0, 7000, 16'500, 21'002}) {
    std::vector<float> values(21'003, 1);
    values[position] = static_cast<float>(nan);
    machine.write("x", Array({3, 7001}, values));
    EXPECT_THAT(machine.read("all").to_vector<float>(), ::testing::Each(::testing::IsNan())) << position;
  }
}

TEST(Reductions, CountPastTwoToTheThirtyOne) {
  Graph g;
  const Shape grid = {70'000, 32'768};
  const Field row = g.coordinate(grid, 0);
  g.probe("count", field_reduce_sum((row >= 69'990) * (g.coordinate(grid, 1) < 5) + 1000 * (row == 3)));
  EXPECT_NEAR(compile(g).read("count").at(0), 50 + 1000.0 * 32'768, 2);
}

}  // namespace
}  // namespace pinion::testing
