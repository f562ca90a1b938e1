// Stencil pipelines on chip, and reductions fused with their neighbours.

#include "support/device.hpp"
#include "support/models.hpp"
#include "support/plans.hpp"

namespace pinion::testing {
namespace {

/// A device of two compute units, for which even a small grid is a large one.
plan::Plan small_device_plan(const Graph& graph, Schedules schedules) {
  plan::Target target = engine::target_for(find_device(), schedules);
  target.compute_units = 2;
  plan::Plan plan = compiler::make_plan(*ir::Access::graph(graph), target, {});
  plan::check(plan, *ir::Access::graph(graph));
  return plan;
}

std::vector<kernels::Kernel> kernels_of(const plan::Plan& plan, std::size_t section) {
  std::vector<kernels::Kernel> kernels;
  for (const plan::Launch& launch : plan.sections[section])
    kernels.push_back(plan.kernels[launch.kernel].kernel);
  return kernels;
}

std::int64_t stencils_in(const plan::Plan& plan, std::size_t section) {
  return std::ranges::count_if(kernels_of(plan, section),
                               [](const auto& kernel) { return kernel.schedule.is_stencil(); });
}

/// The fields of at least `count` numbers that one step reads or writes.
std::int64_t passes_of(const plan::Plan& plan, std::int64_t count) {
  std::int64_t passes = 0;
  for (const kernels::Kernel& kernel : kernels_of(plan, plan::Step)) {
    for (const auto* registers : {&kernel.inputs, &kernel.outputs})
      passes +=
          std::ranges::count_if(*registers, [&](const auto& reg) { return reg.extents.count() >= count; });
  }
  return passes;
}

/// Too costly to compute again for each neighbour.
Field smoothed(const Field& x, Border border) {
  const Field soft = x / (1 + abs(x));
  return soft + 0.1 * laplacian(soft, border);
}

class Pipelines : public ::testing::TestWithParam<Schedules> {
 protected:
  plan::Plan checked_plan(const std::vector<int>& counts = {0, 1, 2}) {
    plan::Plan plan = small_device_plan(g, GetParam());
    Machine machine = machine_for(g, plan);
    EXPECT_TRUE(steps_like_interpreter(machine, g, counts));
    return plan;
  }

  Graph g;
};

TEST_P(Pipelines, RunInOneKernelForAProbe) {
  const Field image = random_state(g, "image", {61, 203});
  const Field first = smoothed(image, Border::Clamp);
  g.probe("deep", smoothed(smoothed(first, Border::Cyclic), Border::Mirror) - first);
  const plan::Plan plan = checked_plan({0});
  EXPECT_EQ(plan.sections[plan::FirstProbe].size(), 1);
}

TEST_P(Pipelines, RunBesideAReductionAndStoreWhatItReads) {
  const Field u = random_state(g, "u", {61, 203});
  const Field middle = smoothed(smoothed(u, Border::Zero), Border::Clamp);
  const Field peak = random_state(g, "peak", {});
  u.next(smoothed(smoothed(middle, Border::Mirror), Border::Zero) * peak);
  peak.next(field_reduce_max(transpose(middle)));
  EXPECT_GT(stencils_in(checked_plan(), plan::Step), 0);
}

TEST_P(Pipelines, TakeTheirInputFromAnotherGrid) {
  const Field u = random_state(g, "u", {62, 204});
  const Field coarse = random_state(g, "coarse", {31, 102});
  coarse.next(coarse * 0.5);
  u.next(smoothed(smoothed(u + upsample(coarse + 1) + flip(2 * u), Border::Clamp), Border::Clamp));
  const plan::Plan plan = checked_plan();
  EXPECT_EQ(plan.sections[plan::Step].size(), 2);
  EXPECT_EQ(stencils_in(plan, plan::Step), 1);
}

TEST_P(Pipelines, StoreAStageThatIsReadFromAfar) {
  const Field u = random_state(g, "u", {61, 203});
  const Field stage = smoothed(smoothed(u, Border::Clamp), Border::Clamp);
  u.next(smoothed(laplacian(flip(stage), Border::Zero) + stage, Border::Cyclic));
  EXPECT_GT(checked_plan().sections[plan::Step].size(), 1);
}

TEST_P(Pipelines, RunInThreeAxes) {
  const Field u = random_state(g, "u", {30, 28, 56});
  u.next(smoothed(smoothed(u, Border::Cyclic) + flip(u), Border::Cyclic));
  const plan::Plan plan = checked_plan({1});
  // A strip's layers need a CPU's cache.
  if (GetParam() == Schedules::Gpu || find_device().type == DeviceType::Cpu) {
    EXPECT_EQ(stencils_in(plan, plan::Step), 1);
  }
}

class LargeReductions : public Pipelines {
 protected:
  void add_conjugate_gradient() {
    const Field x = random_state(g, "x", grid);
    const Field r = random_state(g, "r", grid);
    const Field p = random_state(g, "p", grid);
    const Field ap = g.parameter("shift", 0.5) * p - laplacian(p, Border::Clamp);
    const Field rr = field_reduce_sum(r * r);
    const Field alpha = rr / field_reduce_sum(p * ap);
    const Field next_r = r - alpha * ap;
    x.next(x + alpha * p);
    r.next(next_r);
    p.next(next_r + field_reduce_sum(next_r * next_r) / rr * p);
    g.probe("rr", rr);
  }

  Shape grid = {131, 301};
};

TEST_P(LargeReductions, LetConjugateGradientsMoveTheFewestFields) {
  add_conjugate_gradient();
  EXPECT_EQ(passes_of(checked_plan({2}), grid.count()), 8);
}

TEST_P(LargeReductions, FollowEachWriteAndReset) {
  add_conjugate_gradient();
  Machine machine = machine_for(g, small_device_plan(g, GetParam()));
  Interpreter reference(g);
  const auto both = [&](auto action) {
    action(machine);
    action(reference);
    EXPECT_TRUE(same_fields(machine, reference));
    machine.step();
    reference.step();
    EXPECT_TRUE(same_fields(machine, reference));
  };
  both([&](auto& run) { run.step(); });
  both([&](auto& run) { run.write("r", random_array({grid}, 5)); });
  both([&](auto& run) { run.write("shift", 0.25); });
  both([&](auto& run) { run.reset(); });
}

TEST_P(LargeReductions, OfSeveralKindsShareOnePassWithTheFieldThatTheyReduce) {
  const Field u = random_state(g, "u", grid, {2});
  u.next((u - field_reduce_sum(u) / grid.count()) / (field_reduce_max(u) - field_reduce_min(u)) +
         0.1 * u * u);
  EXPECT_EQ(passes_of(checked_plan(), grid.count()), 2);
}

INSTANTIATE_TEST_SUITE_P(Families, Pipelines, ::testing::Values(Schedules::Gpu, Schedules::Cpu));
INSTANTIATE_TEST_SUITE_P(Families, LargeReductions, ::testing::Values(Schedules::Gpu, Schedules::Cpu));

}  // namespace
}  // namespace pinion::testing
