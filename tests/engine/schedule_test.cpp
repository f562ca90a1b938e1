// Small tiles and strips on small grids, so that interior and edge code both run even under Oclgrind.

#include "lowering/lower.hpp"
#include "stencil/stream_layout.hpp"
#include "stencil/tile_shape.hpp"
#include "support/device.hpp"
#include "support/models.hpp"
#include "support/plans.hpp"
#include "support/random_graph.hpp"

namespace pinion::testing {
namespace {

[[maybe_unused]] const auto* const open_context = ::testing::AddGlobalTestEnvironment(new OpenContext);

using kernels::Schedule;
using kernels::Scheme;

/// The plan with the wanted shape for its stride, made shallower or larger as far as its halo demands. A
/// strip is made smaller until it fits the local memory of a GPU or of Oclgrind.
plan::Plan reshaped(const Graph& graph, Schedule wanted) {
  plan::Plan plan = plan_for(graph, with_schedules(wanted.has_blocks() ? Schedules::Gpu : Schedules::Cpu, 2));
  kernels::Kernel kernel = stride_record(plan).kernel;
  const auto shape = [&] {
    return kernels::TileShape(
        kernels::Chain(kernel, wanted.scheme == Scheme::Stream ? wanted.steps : 1).stencil, wanted);
  };
  wanted.maths_lanes = plan.target.maths_lanes;
  wanted.shuffles = wanted.shuffles && plan.target.has_nvidia_extras;
  while (!shape().is_useful()) {
    if (wanted.steps > 2) {
      --wanted.steps;
    } else {
      (shape().useful[2] > 0 ? wanted.group_rows : wanted.group_columns) *= 2;
    }
  }
  for (kernel.schedule = wanted;; kernel.schedule = wanted) {
    stride_record(plan) = kernels::lower(kernel);
    if (wanted.has_blocks() || stride_record(plan).geometry.local_bytes < plan.target.local_bytes ||
        wanted.columns == 1)
      break;
    if (wanted.steps > 2) {
      --wanted.steps;
    } else {
      wanted.lanes = std::max(1, wanted.lanes / 2);
      wanted.columns = std::max(1, wanted.columns / 2);
      wanted.rows = std::max(1, wanted.rows - 1);
    }
  }
  plan.stride_steps = wanted.steps;
  plan::check(plan, *ir::Access::graph(graph));
  return plan;
}

Schedule tile(int steps, int rows, int columns, int group_rows, int group_columns, bool double_buffered) {
  return {.scheme = Scheme::Tile,
          .rows = rows,
          .columns = columns,
          .group_rows = group_rows,
          .group_columns = group_columns,
          .steps = steps,
          .shuffles = double_buffered && group_rows * group_columns % 32 == 0,
          .double_buffered = double_buffered};
}

Schedule strip(int steps, int rows, int columns, int lanes, bool exceeds_cache) {
  return {.scheme = Scheme::Strip,
          .lanes = lanes,
          .layers = rows,
          .rows = 5,
          .columns = columns,
          .steps = steps,
          .exceeds_cache = exceeds_cache};
}

Schedule stream(Schedule block, int layers, bool loads_neighbours, int phases_per_trade, int unrolled) {
  block.scheme = Scheme::Stream;
  block.layers = layers;
  block.loads_neighbours = loads_neighbours;
  block.phases_per_trade = phases_per_trade;
  block.unrolled = unrolled;
  return block;
}

const std::vector<Schedule>& shapes() {
  static const std::vector<Schedule> all = {tile(3, 4, 4, 4, 8, true),
                                            tile(2, 3, 2, 5, 7, false),
                                            tile(4, 5, 4, 2, 4, false),
                                            tile(2, 1, 1, 8, 16, true),
                                            strip(3, 11, 16, 4, true),
                                            strip(4, 5, 8, 8, false),
                                            strip(3, 7, 128, 16, true),
                                            stream(tile(3, 2, 4, 8, 4, true), 9, false, 2, 1),
                                            stream(tile(2, 1, 4, 5, 3, false), 6, true, 1, 2),
                                            stream(tile(4, 3, 2, 4, 8, true), 40, true, 9, 1)};
  return all;
}

::testing::AssertionResult runs_under(const Graph& graph, const Schedule& schedule) {
  Machine machine = machine_for(graph, reshaped(graph, schedule));
  return steps_like_interpreter(machine, graph, {machine.steps_per_launch() + 2});
}

class EachShape : public ::testing::TestWithParam<std::size_t> {
 protected:
  static const Schedule& shape() { return shapes()[GetParam()]; }
};

TEST_P(EachShape, HoldsEveryBorderAtEveryInnerStep) {
  Graph g;
  const Shape grid = {37 + GetParam(), 67 + GetParam()};
  const Field u = random_state(g, "u", grid);
  const Field v = random_state(g, "v", grid);
  const Field stage = shift(u, {1, -1}, Border::Clamp) - shift(v, {-1, 0}, Border::Zero);
  u.next(0.5 * v + 0.3 * shift(stage, {-1, 1}, Border::Mirror));
  v.next(0.9 * shift(u, {0, 1}, Border::Cyclic) + 0.1 * laplacian(v, Border::Clamp));
  EXPECT_TRUE(runs_under(g, shape()));
}

TEST_P(EachShape, KeepsWithinAGridThatDoesNotWrap) {
  for (const Shape& grid : {Shape{35, 99 + GetParam()}, Shape{30 + GetParam(), 33}}) {
    Graph g;
    const Field u = random_state(g, "u", grid);
    const Field mask = g.constant(random_array({grid, {}}, 1));
    u.next(shift(u, {-1, 1}, Border::Zero) * mask +
           0.2 * laplacian(u, GetParam() % 2 == 0 ? Border::Mirror : Border::Clamp));
    EXPECT_TRUE(runs_under(g, shape()));
  }
}

TEST_P(EachShape, ShiftsValuesAcrossTheAxisThatTheyVaryAlong) {
  Graph g;
  const Shape grid = {41, 70};
  const Field u = g.state("u", grid);
  const Field time = g.state("time", {}, 1);
  time.next(time + 1);
  u.next(u + shift(g.coordinate(grid, 1) > 10, {1, 0}, Border::Zero) +
         laplacian(sq(g.coordinate(grid, 0)) * time, Border::Cyclic));
  EXPECT_TRUE(runs_under(g, shape()));
}

TEST_P(EachShape, RunsARandomGraph) {
  EXPECT_TRUE(runs_under(random_graph(200 + GetParam(), {29, 50 - GetParam()}, Reads::Nearby), shape()));
}

TEST_P(EachShape, RunsAGridSmallerThanItsHalo) {
  EXPECT_TRUE(runs_under(gray_scott({1 + GetParam() % 3, 3 - GetParam() / 2 % 3}, Border::Mirror), shape()));
}

TEST_P(EachShape, CarriesNarrowStatesNoiseAndTables) {
  Graph g;
  const Shape grid = {19, 33 + GetParam()};
  const Field bytes = g.state("bytes", random_array({grid, {}, Element::UInt8}, 1, 0, 256));
  const Field halves = g.state("halves", random_array({grid, {}, Element::Float16}, 2));
  const Field table = g.constant(random_array({{256}}, 3));
  bytes.next(cast((shift(bytes, {1, -1}, Border::Cyclic) + g.step_number()) % 256, Element::UInt8));
  // PoCL takes a minute over a generator for each cell of a large block.
  const bool is_large = shape().has_blocks() && shape().rows * shape().columns > 6;
  const Field noise = g.uniform(is_large ? Shape{} : grid, 4);
  halves.next(cast(shift(halves, {0, 1}, Border::Clamp) * noise + gather(table, {bytes}), Element::Float16));
  EXPECT_TRUE(runs_under(g, shape()));
}

INSTANTIATE_TEST_SUITE_P(Stencils, EachShape, ::testing::Range<std::size_t>(0, shapes().size() - 1));

class EachShapeWithLayers : public EachShape {};

TEST_P(EachShapeWithLayers, HoldsEveryBorderAlongEveryAxis) {
  Graph g;
  const Shape grid = {13, 9 + GetParam(), 12 + 2 * GetParam()};
  const Field u = random_state(g, "u", grid);
  const Field v = random_state(g, "v", grid);
  const Field stage = shift(u, {1, 0, -1}, Border::Clamp) - shift(v, {0, -1, 0}, Border::Zero);
  u.next(0.5 * v + 0.3 * shift(stage, {-1, 1, 0}, Border::Mirror));
  v.next(0.9 * shift(u, {-1, 1, 1}, Border::Cyclic) + 0.1 * laplacian(v, Border::Clamp));
  EXPECT_TRUE(runs_under(g, shape()));
}

TEST_P(EachShapeWithLayers, RunsAWideWaveWithASourceAndCoefficients) {
  Graph g;
  const Shape grid = {11, 21, 17 + GetParam()};
  const Border border = GetParam() % 2 == 0 ? Border::Cyclic : Border::Zero;
  const Field u = random_state(g, "u", grid);
  const Field before = random_state(g, "before", grid);
  const Field wide = shift(u, {3, 0, 0}, border) + shift(u, {-2, 0, 0}, border) +
                     shift(u, {0, -2, 0}, border) + shift(u, {0, 0, 3}, border);
  const Field source = where(g.coordinate(grid, 0) == g.step_number(), g.coordinate(grid, 1), 0);
  u.next(u - before + 0.1 * g.constant(random_array({grid, {}}, 1)) * wide + source);
  before.next(u);
  EXPECT_TRUE(runs_under(g, shape()));
}

INSTANTIATE_TEST_SUITE_P(Stencils, EachShapeWithLayers, ::testing::Values<std::size_t>(4, 6, 7, 8, 9));

TEST(ShapesWithLayers, RunAGridSmallEnoughForOclgrind) {
  for (const Border border : {Border::Clamp, Border::Cyclic}) {
    for (const Schedule& schedule :
         {stream(tile(2, 2, 4, 4, 3, true), 3, false, 1, 2),
          stream(tile(2, 3, 2, 3, 4, false), 5, false, 2, 1),
          stream(tile(2, 1, 2, 5, 4, true), 5, true, 1, 1), strip(2, 3, 8, 4, true)}) {
      Graph g;
      const Field u = random_state(g, "u", {5, 7, 9});
      u.next(0.1 * laplacian(u, border));
      EXPECT_TRUE(runs_under(g, schedule));
    }
  }
}

TEST(GpuSchedules, RunAsTheCostModelChoosesThem) {
  EXPECT_TRUE(
      runs_like_interpreter(gray_scott({30, 45}, Border::Clamp), with_schedules(Schedules::Gpu), {1, 6}));
}

TEST(GpuSchedules, RunATreeThatSpreadsAndStoresItsTerms) {
  Graph g;
  const Field u = random_state(g, "u", {33, 499});
  const Field next = u + 0.1F;
  u.next(next);
  g.state("total", {}).next(field_reduce_sum(next * shift(next, {1, 0}, Border::Clamp)));
  plan::Target target = engine::target_for(find_device(), Schedules::Gpu);
  target.compute_units = 2;
  const plan::Plan plan = compiler::make_plan(*ir::Access::graph(g), target, without({"carrying"}));
  const kernels::Kernel& first = plan.kernels[plan.sections[plan::Step][0].kernel].kernel;
  ASSERT_TRUE(first.schedule.spreads_terms() && first.stores.size() == 2);
  Machine machine = machine_for(g, plan);
  EXPECT_TRUE(steps_like_interpreter(machine, g, {1}));
}

TEST(GpuSchedules, RunMapsLoopsAndTrees) {
  Graph g;
  const Field u = random_state(g, "u", {3, 70, 83});
  const Field w = random_state(g, "w", {5, 21}, {2});
  u.next(laplacian(u, Border::Mirror) / field_reduce_sum(u * u) + field_reduce_max(u));
  w.next(convolve(w, g.constant(random_array({{13, 11}, {}}, 1)), Border::Clamp) - field_reduce_min(w));
  EXPECT_TRUE(runs_like_interpreter(g, with_schedules(Schedules::Gpu), {1}));
}

class EachFamilyOfSchedules : public ::testing::TestWithParam<Schedules> {
 protected:
  void expect_right(const Field& x) { g.probe("probe " + std::to_string(probes_++), x); }
  void TearDown() override { EXPECT_TRUE(runs_like_interpreter(g, with_schedules(GetParam()), {0})); }

  Graph g;

 private:
  int probes_ = 0;
};

TEST_P(EachFamilyOfSchedules, RunsScans) {
  const Field u = random_state(g, "u", {3, 300, 20});
  expect_right(cumsum(u, 1) + cumsum(u * u, 1));
  expect_right(cumsum(random_state(g, "pairs", {9, 531}, {2}), 1));
  expect_right(cumsum(cast(100 * random_state(g, "long", {20'001}), Element::Int32), 0));
}

TEST_P(EachFamilyOfSchedules, RunsScatters) {
  const Field u = random_state(g, "u", {90, 101});
  expect_right(histogram(u, 7, -0.9, 1));
  expect_right(scatter_add(g.full({{5}}), {6 * u}, u - 0.5));
  expect_right(scatter_add(u, {100 * u, 99 * sq(u)}, u));
}

TEST_P(EachFamilyOfSchedules, ReadsPatternsAndWritesInterleavedPlanes) {
  for (const Shape& grid : {Shape{3, 64}, Shape{33, 35}}) {
    const Field u = random_state(g, to_string(grid), grid);
    expect_right(flip(u) + trim(upsample(downsample(u)), grid) + reshape(transpose(u), grid));
    expect_right(concat({u, pad(u, {0, 20}, {0, 1})}, 1));
    g.actuator("out " + to_string(grid), color_field(u, -u, sq(u)), [](const Frame&) {});
  }
}

INSTANTIATE_TEST_SUITE_P(Schemes, EachFamilyOfSchedules, ::testing::Values(Schedules::Gpu, Schedules::Cpu));

// Shows that Oclgrind would report a race.
TEST(Canary, LacksItsBarriers) {
  const Graph graph = heat({12, 12});
  plan::Plan plan = reshaped(graph, tile(2, 2, 2, 4, 4, false));
  std::string& source = stride_record(plan).source;
  source.insert(0, "#undef barrier\n#define barrier(flags)\n");
  EXPECT_EQ(machine_for(graph, std::move(plan)).step(2), 2);
}

}  // namespace
}  // namespace pinion::testing
