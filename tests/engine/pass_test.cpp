#include <map>

#include "support/device.hpp"
#include "support/models.hpp"
#include "support/plans.hpp"

namespace pinion::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// With a kernel for each node, the launches count the nodes that are left.
std::size_t nodes_stepped(const Graph& graph, std::vector<std::string> off = {}) {
  off.insert(off.end(), {"grouping", "time-fusion"});
  return plan_for(graph, without(off)).sections[plan::Step].size();
}

TEST(Passes, EachIsDumpedInOrder) {
  std::vector<std::string> names;
  std::map<std::string, std::string> listings;
  Options options;
  options.dump = [&](const std::string& pass, const std::string& listing) {
    listings[names.emplace_back(pass)] = listing;
  };
  plan_for(gray_scott({64, 64}), options);
  EXPECT_EQ(names, pass_names());
  EXPECT_THAT(listings["dead-code"], HasSubstr("laplacian (models.hpp:"));
  EXPECT_THAT(listings["grouping"], Not(HasSubstr("neighbour")));
  EXPECT_THAT(listings["time-fusion"], HasSubstr("neighbour"));
  EXPECT_THAT(listings["scheduling"], HasSubstr("kernel void"));
  EXPECT_THAT(listings["buffer-reuse"], HasSubstr("'u': float32{64, 64}"));
}

TEST(Passes, BadOptionsAreNamed) {
  EXPECT_THAT([] { compile(heat({4}), without({"fusion"})); },
              fails_with("no pass is named 'fusion'", "time-fusion"));
  EXPECT_THAT([] { compile(heat({4}), with_schedules(Schedules::Gpu, 65)); },
              fails_with("steps_per_launch", "0 to 64"));
}

TEST(Passes, DeadCodeIsDropped) {
  Graph g;
  const Field u = g.state("u", {8});
  sqrt(abs(u));
  u.next(u + 1);
  EXPECT_EQ(nodes_stepped(g), 1);
  EXPECT_EQ(nodes_stepped(g, {"dead-code"}), 3);
}

TEST(Passes, NoiseInAnInitialValueCostsNoLaunchInAStep) {
  Graph g;
  const Field u = g.state("u", g.uniform({5, 6, 7}, 1));
  u.next(u + 1);
  Machine machine = compile(g, without({"time-fusion"}));
  EXPECT_EQ(launches_for(machine, 3), 3);
  machine.reset();
  EXPECT_TRUE(steps_like_interpreter(machine, g));
}

TEST(Passes, ConvolutionsAndProductsTakeThePathThatTheirSizeCallsFor) {
  const auto listing = [](const std::function<Field(const Field&)>& operation) {
    Graph g;
    g.probe("y", operation(g.state("x", {512, 512})));
    const plan::Plan plan = plan_for(g);
    const auto extents = [&](std::uint32_t id) { return to_string(plan.kernels[id].kernel.extents()); };
    return plan::list_launches(plan, extents);
  };
  const auto filtered = [&](const Array& filter, Method method = Method::Automatic) {
    return listing([&](const Field& x) { return convolve(x, filter, Border::Zero, {.method = method}); });
  };
  using ::testing::HasSubstr;
  using ::testing::Not;
  const Array large = random_array({{31, 31}}, 1);
  EXPECT_THAT(filtered(random_array({{15, 15}}, 1)), HasSubstr("{512, 512, 15, 15}"));
  EXPECT_THAT(filtered(Array({15, 15}, std::vector(225, 0.25F))), Not(HasSubstr("15, 15}")));
  EXPECT_THAT(filtered(large), HasSubstr("VkFFT"));
  EXPECT_THAT(filtered(large, Method::Direct), HasSubstr("{512, 512, 31, 31}"));
  EXPECT_THAT(listing([](const Field& x) { return matmul(x, x); }), HasSubstr("CLBlast"));
  EXPECT_THAT(listing([](const Field& x) { return matmul(x, trim(x, {512, 8})); }),
              Not(HasSubstr("CLBlast")));
}

TEST(Passes, CommonSubexpressionsAreSharedAndOthersAreNot) {
  Graph g;
  const Field u = g.state("u", {8});
  u.next(max(max(shift(u, {1}), shift(u, {1})), shift(u, {1}, Border::Clamp)));
  EXPECT_EQ(nodes_stepped(g), 4);
  EXPECT_EQ(nodes_stepped(g, {"common-subexpressions"}), 5);
}

TEST(Passes, ConstantsAreFolded) {
  Graph g;
  const Field u = g.state("u", {8});
  u.next(u - sqrt(g.constant(Array({}, std::vector{9.F})) + 7));
  EXPECT_EQ(nodes_stepped(g, {"hoisting"}), 1);
  EXPECT_EQ(nodes_stepped(g, {"hoisting", "constant-folding"}), 3);
  Machine machine = compile(g);
  machine.step();
  EXPECT_EQ(machine.read("u").to_vector<float>(), std::vector<float>(8, -4));
}

TEST(Passes, WhatIsHoistedFollowsWrites) {
  Graph g;
  const Field u = g.state("u", {2});
  const Field weights = g.state("weights", Array({2}, std::vector{1.F, 3.F}));
  u.next(u + g.parameter("rate", 8) * weights / field_reduce_sum(weights));
  EXPECT_EQ(nodes_stepped(g), 1);
  EXPECT_EQ(nodes_stepped(g, {"hoisting"}), 4);

  Machine machine = compile(g);
  machine.step(2);
  EXPECT_EQ(machine.read("u").to_vector<float>(), (std::vector{4.F, 12.F}));
  machine.write("rate", 4);
  machine.step();
  EXPECT_EQ(machine.read("u").to_vector<float>(), (std::vector{5.F, 15.F}));
  machine.write("weights", Array({2}, std::vector{1.F, 1.F}));
  machine.step();
  EXPECT_EQ(machine.read("u").to_vector<float>(), (std::vector{7.F, 17.F}));
  machine.reset();
  machine.step();
  EXPECT_EQ(machine.read("u").to_vector<float>(), (std::vector{1.F, 3.F}));
}

TEST(Passes, BuffersAreReusedByLifetime) {
  Graph g;
  const Field u = g.state("u", {64, 64});
  Field x = u;
  for (int k = 0; k < 10; ++k) x = x + 1;
  u.next(x);
  g.probe("twice", 2 * u);
  constexpr std::uint64_t field = sizeof(float) * 64 * 64;
  EXPECT_EQ(plan_for(g, without({"grouping", "time-fusion"})).total_bytes(), (2 + 2) * field);
  EXPECT_EQ(plan_for(g, without({"grouping", "time-fusion", "buffer-reuse"})).total_bytes(),
            (2 + 9 + 1) * field);
}

TEST(Memory, IsAtMostTwoAndATenthTimesTheState) {
  for (const Shape& grid :
       {Shape{4096, 4096}, Shape{3001, 5003}, Shape{1'000'000, 3}, Shape{257, 97}, Shape{700, 801}}) {
    Graph g;
    const Field u = g.state("u", grid, 1);
    const Field v = g.state("v", g.coordinate(grid, 1));
    u.next(u + laplacian(u, Border::Clamp) - u * v * v);
    v.next(v + laplacian(v, Border::Clamp) + u * v * v);
    g.probe("total", field_reduce_sum(v));
    g.probe("product", u * v);
    for (const Schedules schedules : {Schedules::Gpu, Schedules::Cpu}) {
      EXPECT_LE(plan_for(g, with_schedules(schedules)).total_bytes(), 2.1 * 2 * sizeof(float) * grid.count())
          << to_string(grid);
    }
  }
}

TEST(Scale, ADeepGraphNeedsNoRecursionAndFewKernels) {
  Graph g;
  const Field u = g.state("u", {4});
  Field x = u;
  for (int k = 0; k < 100'000; ++k) x = x + 1;
  u.next(x);
  Machine machine = compile(g);
  EXPECT_LE(launches_for(machine, 1), 100);
  EXPECT_EQ(machine.read("u").to_vector<float>(), std::vector<float>(4, 100'000));
}

TEST(Scale, SharingDoesNotMultiplyTheWork) {
  Graph g;
  const Field u = g.state("u", {2, 2, 8}, 1);
  Field x = u;
  for (int k = 0; k < 60; ++k) x = x + x;
  for (int k = 0; k < 40; ++k) x = shift(x, {0, 0, 1}, Border::Clamp) + shift(x, {0, 0, 1}, Border::Mirror);
  u.next(x);
  Machine machine = compile(g);
  machine.step();
  EXPECT_EQ(machine.read("u").to_vector<float>(), std::vector<float>(32, 0x1p100F));
}

TEST(Scale, AFilterOverManyPlanesStaysALoop) {
  Graph g;
  const Field u = random_state(g, "u", {12, 20}, {32});
  u.next(convolve(u, g.constant(random_array({{11, 11}, {}}, 1)), Border::Clamp));
  ASSERT_LT(plan_for(g).kernels.at(0).kernel.body.code.size(), 200);
  EXPECT_TRUE(runs_like_interpreter(g, {}, {1}));
}

TEST(Explain, GivesKernelsReasonsAndMemory) {
  const Machine machine = compile(gray_scott({128, 256}), with_schedules(Schedules::ForDevice, 4));
  EXPECT_THAT(
      explain(machine),
      ::testing::AllOf(HasSubstr(machine.device().name), HasSubstr("For up to 4 steps: 1 launch\n"),
                       HasSubstr("the whole step of 'u', 'v'"), HasSubstr("On reading 'total': 2 launches"),
                       HasSubstr("ends because partial totals"), HasSubstr("Memory: 512.00 KiB")));
}

TEST(Dot, ShowsFeedbackAndKeepsNamesAsText) {
  Graph g;
  const Field u = g.state(R"(a"]; \N &lt;)", {3});
  u.next(g.probe("later", u + 1));
  EXPECT_THAT(to_dot(g), ::testing::AllOf(HasSubstr(R"(n1 [label="'a\"]; \\N &amp;lt;'\nfloat32{3}")"),
                                          HasSubstr("n1 -> n2;"), HasSubstr("n2 -> n1 [style=dashed"),
                                          HasSubstr(R"(p0 [label="later")")));
}

}  // namespace
}  // namespace pinion::testing
