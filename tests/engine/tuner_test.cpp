#include <fstream>
#include <limits>

#include "pinion/pinion.hpp"
#include "support/device.hpp"
#include "support/models.hpp"
#include "support/plans.hpp"

namespace pinion::testing {
namespace {

namespace fs = std::filesystem;
using engine::TunerSettings;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr double one_trial = 1e-9;

/// A second passes at each look, so that a short run can pay for trials.
std::function<double()> hasty_clock() {
  return [now = 0.0]() mutable { return ++now; };
}

/// Any rival wins, so no test depends on a timing.
TunerSettings gullible(std::size_t trials, std::function<double()> clock = engine::steady_seconds) {
  return {.is_new_plan = true, .least_gain = 0, .trials_per_kernel = trials, .clock = std::move(clock)};
}

std::vector<std::string> sources_of(const Machine& machine) {
  std::vector<std::string> sources;
  for (const ProgramInfo& program : machine.runtime_info().programs) sources.push_back(program.source);
  return sources;
}

class Tuning : public ::testing::Test {
 protected:
  Tuning() { options.cache_directory = cache.path(); }
  void TearDown() override {
    report_live_objects(
        [](const LiveObject& object) { ADD_FAILURE() << "a " << object.type_name << " leaks"; });
  }

  Machine start(TunerSettings settings) const {
    Machine machine(std::make_unique<engine::Instance>(*ir::Access::graph(graph), plan_for(graph, options),
                                                       find_device(), options, std::move(settings)));
    machine.reset();
    return machine;
  }

  std::set<fs::path> cached() const { return {fs::directory_iterator(cache.path()), {}}; }

  /// The one file that holds findings, beside those of programs.
  fs::path findings_file() const {
    return std::ranges::min(cached(), {}, [](const fs::path& path) { return fs::file_size(path); });
  }

  const ScratchFolder cache;
  Options options;
  Graph graph = heat({40, 72});
};

TEST_F(Tuning, LeavesTheStateAndTheCountsAloneAndKeepsOnlyItsWinner) {
  int builds = 0;
  options.on_build = [&](const ProgramInfo&) { ++builds; };
  Machine machine = start(gullible(9));
  Interpreter reference(graph);
  machine.step(3);
  reference.step(3);
  const std::vector<std::string> untuned = sources_of(machine);
  const std::uint64_t launches = machine.launches();
  const std::size_t files = cached().size();
  EXPECT_EQ(tune(machine, 0).trials, 0);
  EXPECT_THAT(explain(machine), Not(HasSubstr("Tuned")));

  const TuningReport report = tune(machine, one_trial);
  EXPECT_EQ(report.trials, 1);
  EXPECT_FALSE(report.is_finished);
  EXPECT_GT(report.step_seconds_before, 0);
  EXPECT_GT(report.step_seconds_after, 0);
  EXPECT_EQ(machine.steps(), 3);
  EXPECT_EQ(machine.launches(), launches);
  EXPECT_TRUE(same_fields(machine, reference));
  EXPECT_NE(sources_of(machine), untuned);
  EXPECT_EQ(builds, untuned.size() + 1);
  EXPECT_EQ(cached().size(), files + 2);
  EXPECT_THAT(explain(machine), HasSubstr("in 1 trial so far: it replaces pinion_"));
  machine.step(71);
  reference.step(71);
  EXPECT_TRUE(same_fields(machine, reference));
}

TEST_F(Tuning, LosersLeaveOnlyANoteAndAreNotTriedAgain) {
  TunerSettings sceptical = gullible(2);
  sceptical.least_gain = std::numeric_limits<double>::infinity();
  int builds = 0;
  options.on_build = [&](const ProgramInfo&) { ++builds; };
  Machine first = start(sceptical);
  const std::vector<std::string> untuned = sources_of(first);
  const std::size_t files = cached().size();
  EXPECT_EQ(tune(first, one_trial).trials, 1);
  EXPECT_EQ(sources_of(first), untuned);
  EXPECT_EQ(builds, untuned.size());
  EXPECT_EQ(cached().size(), files + 1);

  Machine second = start(sceptical);
  const TuningReport rest = tune(second, 1e9);
  EXPECT_EQ(rest.trials, 1);
  EXPECT_TRUE(rest.is_finished);
  Machine third = start(sceptical);
  EXPECT_EQ(tune(third, 1e9).trials, 0);
  EXPECT_THAT(explain(third), HasSubstr("in 2 trials, remembered: none was faster"));
}

TEST_F(Tuning, ALaterMachineTakesTheWinnerUnlessTheShareIsZeroOrTheEntryIsDamaged) {
  const Machine untuned = compile(graph, options);
  Machine tuned = start(gullible(9));
  tune(tuned, one_trial);
  Machine later = compile(graph, options);
  EXPECT_EQ(sources_of(later), sources_of(tuned));
  EXPECT_EQ(later.steps_per_launch(), tuned.steps_per_launch());
  EXPECT_THAT(explain(later), HasSubstr("remembered"));
  EXPECT_TRUE(steps_like_interpreter(later, graph));

  Options off = options;
  off.tuning_share = 0;
  EXPECT_EQ(sources_of(compile(graph, off)), sources_of(untuned));

  std::ofstream(findings_file(), std::ios::app) << "0";
  EXPECT_EQ(sources_of(compile(graph, options)), sources_of(untuned));
}

TEST_F(Tuning, AStaleEntryWithASoundChecksumIsIgnored) {
  const auto recalls_after = [&](const std::function<void(engine::Rival&)>& change) {
    const auto search_in = [&](plan::Plan& plan) {
      return engine::Search(plan, *ir::Access::graph(graph), {plan::Stride, 0}, {{2, 3}, 0, 9}, find_device(),
                            cache.path());
    };
    plan::Plan earlier = plan_for(graph);
    plan::Plan later = earlier;
    engine::Search search = search_in(earlier);
    engine::Rival winner = search.next(1).at(0);
    change(winner);
    search.adopt(winner);
    search.remember();
    const std::string untuned = stride_record(later).source;
    search_in(later).recall();
    return stride_record(later).source != untuned;
  };
  EXPECT_FALSE(recalls_after([](engine::Rival& winner) { winner.position = 1 << 30; }));
  EXPECT_FALSE(recalls_after([](engine::Rival& winner) { winner.record.source += "// older"; }));
  EXPECT_FALSE(recalls_after([](engine::Rival& winner) { winner.record.kernel.schedule.steps = 99; }));
  EXPECT_TRUE(recalls_after([](engine::Rival&) {}));
}

TEST_F(Tuning, ACheckpointHoldsItsOwnKernelsWhateverIsRemembered) {
  const ScratchFolder folder;
  Machine machine = start(gullible(9));
  machine.step(5);
  const std::vector<std::string> untuned = sources_of(machine);
  save(machine, folder / "untuned");
  tune(machine, one_trial);
  save(machine, folder / "tuned");
  EXPECT_EQ(sources_of(restore(folder / "untuned", options)), untuned);
  Machine resumed = restore(folder / "tuned", options);
  EXPECT_EQ(sources_of(resumed), sources_of(machine));
  Interpreter reference(graph);
  reference.step(resumed.step(40));
  EXPECT_TRUE(same_fields(resumed, reference));
}

TEST_F(Tuning, ALongCallTunesOnItsWayAndMayFindSingleStepsFaster) {
  graph = heat({8, 40});
  options.tuning_share = 1;
  Machine machine = start(gullible(1, hasty_clock()));
  ASSERT_GT(machine.steps_per_launch(), 1);
  EXPECT_TRUE(steps_like_interpreter(machine, graph, {10'001, 2}));
  EXPECT_THAT(explain(machine), HasSubstr("single steps were timed as faster"));
  EXPECT_EQ(launches_for(machine, 5), 5);
  Machine later = compile(graph, options);
  EXPECT_EQ(later.steps_per_launch(), 1);
  const ScratchFolder folder;
  save(later, folder / "saved");
  Machine restored = restore(folder / "saved", options);
  EXPECT_TRUE(steps_like_interpreter(restored, graph));
}

TEST_F(Tuning, ABackgroundRunKeepsItsBitsAndItsChosenDepthWhileOthersRead) {
  graph = heat({8, 40});
  options = with_schedules(Schedules::Gpu, 2);
  options.tuning_share = 1;
  options.cache_directory = "";
  Machine machine = start(gullible(1, hasty_clock()));
  machine.run();
  while (machine.running() && explain(machine).find("Tuned") == std::string::npos)
    EXPECT_EQ(machine.steps_per_launch(), 2);
  options.tuning_share = 0;
  Machine reference = compile(graph, options);
  reference.step(machine.stop());
  EXPECT_THAT(explain(machine), HasSubstr("it replaces"));
  EXPECT_TRUE(same_fields(machine, reference));
}

TEST_F(Tuning, PipelinedPortsLoseNoFrameAndAPacedOneIsNeverHeldUp) {
  for (const double max_rate : {0.0, 1e6}) {
    std::vector<Array> frames;
    graph = Graph();
    const Field u = random_state(graph, "u", {8, 40});
    const auto count = [](Frame& frame) {
      std::ranges::fill(frame.values<float>(), 1e-3F * frame.step());
      return true;
    };
    u.next(u + 0.1F * laplacian(u, Border::Cyclic) +
           graph.sensor("in", u.type(), count, {.pipelined = true, .every = 4, .max_rate = max_rate}));
    graph.actuator("out", u, [&](const Frame& frame) { frames.push_back(frame.to_array()); },
                   {.pipelined = true, .every = 4});
    Interpreter(graph).step(200);
    const std::vector<Array> expected = std::exchange(frames, {});
    options.cache_directory = "";
    options.steps_per_launch = 4;
    options.tuning_share = 1;
    Machine machine = start(gullible(1, hasty_clock()));
    machine.step(200);
    EXPECT_EQ(explain(machine).find("Tuned") == std::string::npos, max_rate > 0);
    ASSERT_EQ(frames.size(), expected.size());
    for (std::size_t k = 0; k < frames.size(); ++k) EXPECT_TRUE(same_bits(frames[k], expected[k]));
  }
}

TEST_F(Tuning, AStencilAmongTheLaunchesOfOneStepIsTunedAtADepthOfOne) {
  graph = Graph();
  const Field u = random_state(graph, "u", {300, 520});
  const Field before = random_state(graph, "before", {300, 520});
  Field smooth = u / field_reduce_max(abs(u - before));
  for (int stage = 0; stage < 3; ++stage) smooth = smooth + 0.1F * laplacian(smooth, Border::Clamp);
  u.next(smooth - before);
  before.next(u);
  Machine machine = start(gullible(1));
  EXPECT_EQ(tune(machine, one_trial).trials, 1) << explain(machine);
  EXPECT_EQ(machine.steps_per_launch(), 1);
  EXPECT_TRUE(steps_like_interpreter(machine, graph, {0, 3}));
}

TEST_F(Tuning, AKernelThatCannotBeBuiltOrLaunchedIsSkipped) {
  Machine machine = compile(graph, options);
  plan::Plan plan = machine.instance().plan();
  const kernels::Record& sound = stride_record(plan);
  kernels::Record unbuildable = sound;
  unbuildable.source += "}";
  kernels::Record unlaunchable = sound;
  unlaunchable.geometry.group_size = 1 << 20;
  std::vector<runtime::Entrant> entrants = {{&sound}, {&unbuildable}, {&unlaunchable}};
  machine.instance().executor().race({plan::Stride, 0}, entrants);
  for (const runtime::Entrant& entrant : entrants)
    EXPECT_EQ(std::isfinite(entrant.seconds_per_step), entrant.record == &sound);
  EXPECT_TRUE(steps_like_interpreter(machine, graph));
}

TEST_F(Tuning, AShareOfZeroNeverTunesARun) {
  options.tuning_share = 0;
  Machine machine = start(gullible(1, hasty_clock()));
  for (int call = 0; call < 50; ++call) machine.step(100);
  EXPECT_THAT(explain(machine), Not(HasSubstr("Tuned")));
}

TEST_F(Tuning, BadValuesAreRefusedAndAGraphWithNoStencilHasNothingToTry) {
  Machine empty = compile(Graph(), options);
  EXPECT_TRUE(tune(empty, 5).is_finished);
  for (const double bad : {-0.1, std::numeric_limits<double>::quiet_NaN()})
    EXPECT_THAT([&] { tune(empty, bad); }, fails_with("tune: expected 0 or more seconds"));
  for (const double bad : {-0.1, 10.0, std::numeric_limits<double>::quiet_NaN()}) {
    options.tuning_share = bad;
    EXPECT_THAT([&] { compile(graph, options); }, fails_with("tuning_share: expected 0 to 1"));
  }
}

}  // namespace
}  // namespace pinion::testing
