#include "pinion/ops.hpp"
#include "support/device.hpp"

namespace pinion::testing {
namespace {

class SourcesOnDevice : public ::testing::TestWithParam<Schedules> {};

TEST_P(SourcesOnDevice, UniformNoiseAndTheStepNumberHaveTheInterpretersBits) {
  Graph g;
  const Field u = g.state("u", g.uniform({5, 37}, 1));
  const Field ramp =
      g.compute({5, 37}, [&](const std::vector<Field>& i) { return i[1] * g.step_number() % 7; });
  u.next(shift(u, {1, 1}) + g.uniform({5, 37}, 0xFEDCBA9889ABCDEF) * ramp);
  g.probe("wide", g.uniform({19}, 2, Element::Float64, {3}) + g.step_number(Element::Float64));
  EXPECT_TRUE(runs_like_interpreter(g, with_schedules(GetParam())));
}

TEST_P(SourcesOnDevice, NormalNoiseIsCloseToTheInterpreters) {
  Graph g;
  g.probe("narrow", g.normal({3, 37}, 3));
  g.probe("wide", g.normal({19}, 4, Element::Float64));
  Machine machine = compile(g, with_schedules(GetParam()));
  Interpreter reference(g);
  machine.step(3);
  reference.step(3);
  EXPECT_TRUE(close_to(machine.read("narrow"), reference.read("narrow"), 1e-6));
  EXPECT_TRUE(close_to(machine.read("wide"), reference.read("wide"), 2e-15));
}

INSTANTIATE_TEST_SUITE_P(BothSchedules, SourcesOnDevice, ::testing::Values(Schedules::Cpu, Schedules::Gpu));

}  // namespace
}  // namespace pinion::testing
