#include "support/device.hpp"
#include "support/models.hpp"
#include "support/plans.hpp"

namespace pinion::testing {
namespace {

using ::testing::HasSubstr;

/// Also checks the results, so that no count is won by dropping work.
std::uint64_t launches_of(const Graph& graph, int steps, const Options& options = {}) {
  Machine machine = compile(graph, options);
  EXPECT_TRUE(steps_like_interpreter(machine, graph, {steps}));
  return machine.launches();
}

Options four_steps() { return with_schedules(Schedules::ForDevice, 4); }

TEST(TimeFusion, IsTheDefaultForBothFamiliesOfSchedules) {
  for (const Schedules schedules : {Schedules::Gpu, Schedules::Cpu}) {
    Machine machine = compile(gray_scott({100, 130}), with_schedules(schedules));
    const int depth = machine.steps_per_launch();
    EXPECT_GE(depth, 4);
    EXPECT_EQ(launches_for(machine, 10 * depth), 10);
    EXPECT_EQ(launches_for(machine, depth + 3), 2);
    EXPECT_EQ(launches_for(machine, 1), 1);
    EXPECT_EQ(launches_for(machine, 0), 0);
  }
}

TEST(TimeFusion, GivesTheBitsOfUnfusedKernels) {
  const Graph graph = gray_scott({211, 307}, Border::Clamp);
  Machine fused = compile(graph);
  Machine unfused = compile(graph, without({"grouping", "time-fusion"}));
  fused.step(100);
  EXPECT_EQ(launches_for(unfused, 100), 1000);
  EXPECT_TRUE(same_fields(fused, unfused));
}

TEST(TimeFusion, TakesStagesMasksParametersAndAClock) {
  Graph g;
  const Shape grid = {40, 53};
  const Field height = random_state(g, "height", grid);
  const Field flow = random_state(g, "flow", grid, {2});
  const Field time = g.state("time", {});
  const Field is_open = g.constant(random_array({grid, {}}, 3)) > -0.8;
  const Field slope = vector_field(
      {shift(height, {-1, 0}, Border::Clamp) - height, shift(height, {0, -1}, Border::Clamp) - height});
  const Field next_flow = is_open * (flow - g.parameter("gravity", 0.2) * slope);
  const Field down = vector_element(next_flow, 0);
  const Field across = vector_element(next_flow, 1);
  flow.next(next_flow);
  height.next(height - (down - shift(down, {1, 0})) - (across - shift(across, {0, 1})) +
              time * (g.coordinate(grid, 1) == 7));
  time.next(time + 0.01);
  EXPECT_EQ(launches_of(g, 12, four_steps()), 3);
}

TEST(TimeFusion, TakesThreeAxesVectorsNoiseAndStages) {
  Graph g;
  const Shape grid = {12, 21, 26};
  const Field e = random_state(g, "e", grid, {3});
  const Field h = random_state(g, "h", grid);
  const Field next_e = e + 0.1 * forward_gradient(h);
  e.next(next_e);
  h.next(h + 0.1 * backward_divergence(next_e) + 0.01 * g.uniform(grid, 1));
  for (const Schedules schedules : {Schedules::Gpu, Schedules::Cpu})
    EXPECT_EQ(launches_of(g, 8, with_schedules(schedules, 3)), 3);
}

TEST(TimeFusion, TakesManyFields) {
  Graph g;
  std::vector<Field> states;
  for (char name = 'a'; name < 'q'; ++name) states.push_back(random_state(g, {name}, {20, 30}));
  for (std::size_t k = 0; k < states.size(); ++k)
    states[k].next(states[k] + 0.1 * laplacian(states[(k + 1) % states.size()], Border::Zero));
  EXPECT_EQ(launches_of(g, 8, four_steps()), 2);
}

TEST(TimeFusion, TakesALaunchForEachGrid) {
  Graph g;
  const Field rate = g.state("rate", {}, 0.1);
  rate.next(0.9 * rate);
  for (const Field& u : {random_state(g, "u", {9, 20}), random_state(g, "v", {77})})
    u.next(u + rate * laplacian(u, Border::Mirror));
  EXPECT_EQ(launches_of(g, 12, four_steps()), 6);
}

TEST(TimeFusion, TakesAGraphOfSingleNumbers) {
  Graph g;
  const Field x = g.state("x", {}, 0.3);
  x.next(3.7 * x * (1 - x));
  EXPECT_EQ(launches_of(g, 12, four_steps()), 3);
}

TEST(TimeFusion, IsNotBlockedByWhatNeverChanges) {
  Graph g;
  const Field u = random_state(g, "u", {20, 90});
  const Field weights = g.parameter("weights", random_array({{3, 3}, {}}, 1, 0, 1));
  const Field source = shift(random_state(g, "source", {20, 90}), {0, 45}, Border::Cyclic);
  u.next(convolve(u, weights / field_reduce_sum(weights), Border::Clamp) + source);
  EXPECT_EQ(launches_of(g, 12, four_steps()), 3);
}

TEST(TimeFusion, TakesAFilterThatChangesWithAClock) {
  Graph g;
  const Field u = random_state(g, "u", {20, 30});
  const Field gain = g.state("gain", {}, 0.5);
  gain.next(0.9 * gain);
  u.next(convolve(u, shift(g.constant(random_array({{3, 3}, {}}, 1)) * gain, {0, 1}, Border::Cyclic),
                  Border::Clamp));
  EXPECT_EQ(launches_of(g, 12, four_steps()), 3);
}

TEST(TimeFusion, IsAsDeepWithAShiftedMaskAsWithAPlainOne) {
  const auto depth = [](int distance) {
    Graph g;
    const Field u = g.state("u", {1024, 1024});
    const Field mask = shift(g.state("mask", {1024, 1024}, 1), {distance, 0});
    u.next(u + 0.1 * laplacian(u, Border::Clamp) + shift(mask, {distance, distance}));
    return plan_for(g).stride_steps;
  };
  EXPECT_GT(depth(0), 1);
  EXPECT_EQ(depth(2), depth(0));
  EXPECT_EQ(depth(20), depth(0));
}

TEST(TimeFusion, DoesNotTakeTheOnlyCellOfAGridForAUniformValue) {
  Graph g;
  const Field u = g.state("u", {1}, 1);
  const Field total = g.state("total", {});
  u.next(2 * u);
  total.next(total + slice(u, 0));
  EXPECT_TRUE(runs_like_interpreter(g, with_schedules(Schedules::Cpu, 4)));
}

TEST(TimeFusion, SaysWhatBlocksIt) {
  Graph g;
  const Field u = random_state(g, "u", {8, 8});
  u.next(u / field_reduce_max(u));
  const std::string line = std::to_string(__LINE__ - 1);
  EXPECT_THAT(explain(compile(g)), HasSubstr("Not fused through time: field_reduce_max (fusion_test.cpp:" +
                                             line + ") reduces a changing field"));
}

TEST(Grouping, FusesProducersIntoAStencilAndOutputsTogether) {
  Graph g;
  const Field u = random_state(g, "u", {5, 6, 40});
  const Field v = random_state(g, "v", {5, 6, 40});
  u.next(u + 0.1 * laplacian(u * v, Border::Clamp));
  v.next(v - 0.1 * shift(u + 1, {1, 0, -1}, Border::Cyclic));
  EXPECT_EQ(launches_of(g, 3, without({"pipelines", "time-fusion"})), 3);
}

TEST(Grouping, FusesProducersIntoReductionsAndReductionsTogether) {
  Graph g;
  const Field u = random_state(g, "u", {30, 40});
  u.next(u + field_reduce_sum(u * laplacian(u, Border::Zero)) / field_reduce_sum(u * u));
  EXPECT_EQ(launches_of(g, 3), 6);
}

TEST(Grouping, StoresWhatIsCostlyToComputeAgain) {
  Graph g;
  const Field u = random_state(g, "u", {4, 5, 20});
  u.next(u + 0.1 * laplacian(sqrt(u) / (1 + u), Border::Clamp));
  Machine machine = compile(g, without({"pipelines", "time-fusion"}));
  EXPECT_EQ(launches_for(machine, 1), 2);
  EXPECT_THAT(explain(machine), HasSubstr("costs less than computing it 7 times over"));
}

TEST(Grouping, ComputesOnlyThePointsThatSurviveDownsampling) {
  Graph g;
  const Field u = random_state(g, "u", {37, 50});
  const Array taps({5}, std::vector{0.1F, 0.2F, 0.4F, 0.2F, 0.1F});
  const Field coarse = random_state(g, "coarse", {19, 25});
  u.next(u + trim(upsample(coarse), u.grid()));
  coarse.next(downsample(convolve_separable(u, taps, taps, Border::Mirror)));
  EXPECT_EQ(launches_of(g, 1), 2);
}

TEST(Grouping, KeepsWithinTheDevicesCountOfArguments) {
  Graph g;
  Field sum = g.state("sum", {5});
  const Field total = sum;
  for (int k = 1; k <= 1000; ++k)
    sum += g.parameter("p" + std::to_string(k), Array({5}, std::vector<float>(5, k)));
  total.next(sum);
  Machine machine = compile(g);
  machine.step(2);
  EXPECT_EQ(machine.read("sum").to_vector<float>(), std::vector<float>(5, 2 * 500'500));
  for (const KernelInfo& kernel : machine.runtime_info().kernels)
    EXPECT_LE(8 * kernel.argument_count, machine.device().max_argument_bytes);
}

TEST(Grouping, PacksMoreComponentsThanAKernelHasArguments) {
  Graph g;
  std::vector<Field> components;
  std::vector<float> expected;
  for (int k = 0; k < 600; ++k)
    components.push_back(g.parameter("p" + std::to_string(k), expected.emplace_back(k)));
  g.probe("packed", vector_field(components));
  const Machine machine = compile(g);
  EXPECT_EQ(machine.read("packed").to_vector<float>(), expected);
  for (const KernelInfo& kernel : machine.runtime_info().kernels)
    EXPECT_LE(8 * kernel.argument_count, machine.device().max_argument_bytes);
}

TEST(Feedback, StatesMaySwapShiftAndShareAValue) {
  Graph g;
  const Field a = random_state(g, "a", {7, 9});
  const Field b = random_state(g, "b", {7, 9});
  const Field moved = shift(a, {2, -3}, Border::Cyclic) + b;
  a.next(b);
  b.next(a);
  random_state(g, "c", {7, 9}).next(moved);
  random_state(g, "d", {7, 9}).next(moved);
  EXPECT_TRUE(runs_like_interpreter(g, four_steps()));
  EXPECT_TRUE(runs_like_interpreter(g, without({"time-fusion"})));
}

TEST(Feedback, ADelayLineCostsNoCopy) {
  Graph g;
  const Field u = random_state(g, "u", {7, 9});
  Field last = u;
  for (const char* name : {"one", "two", "three"}) {
    const Field older = random_state(g, name, {7, 9});
    older.next(last);
    last = older;
  }
  u.next(0.5 * flip(last) + u);
  g.probe("sum", field_reduce_sum(u * last));
  plan::Plan plan = plan_for(g);
  ASSERT_EQ(plan.sections[plan::Step].size(), 1);
  EXPECT_EQ(plan.kernels[plan.sections[plan::Step][0].kernel].kernel.outputs.size(), 1);
  EXPECT_TRUE(runs_like_interpreter(g));
}

TEST(Feedback, StatesThatOnlyTradePlacesLaunchNothing) {
  Graph g;
  const Field a = random_state(g, "a", {7, 9});
  const Field b = random_state(g, "b", {7, 9});
  const Field c = random_state(g, "c", {7, 9});
  a.next(b);
  b.next(c);
  c.next(a);
  EXPECT_EQ(launches_of(g, 7, without({"time-fusion"})), 0);
  EXPECT_TRUE(runs_like_interpreter(g, four_steps()));
}

}  // namespace
}  // namespace pinion::testing
