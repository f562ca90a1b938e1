#include "pinion/checkpoint.hpp"
#include "support/device.hpp"
#include "support/streams.hpp"
#include "support/user_kernels.hpp"

namespace pinion::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// The host's side of a pipeline, as each program that runs it would make it anew.
struct Host {
  RestoreOptions bindings() const {
    RestoreOptions options;
    options.bindings = {
        {"video/in", source.sensor()}, {"video/total", total.function()}, {"video/out", sink.actuator()}};
    return options;
  }

  CountingSource source;
  RunningTotal total;
  Recorder sink;
};

Graph pipeline(const Host& host, bool pipelined, int every) {
  Graph g;
  const Scope scope = g.scope("video");
  const Field frame =
      g.sensor("in", {{2, 3}, {2}}, host.source.sensor(), {.pipelined = pipelined, .every = every});
  const Field total = g.host_operator("total", {frame * g.parameter("gain", 1)}, {}, host.total.function());
  const Field u = g.state("u", frame);
  u.next(u + total);
  g.actuator("out", u + frame, host.sink.actuator(), {.pipelined = pipelined, .every = every});
  return g;
}

class Bound : public ::testing::Test {
 protected:
  ScratchFolder folder;
  std::filesystem::path path = folder / "run";
  Host first;
};

TEST_F(Bound, PortsLoseAndRepeatNoFrameWhereverARunIsSaved) {
  for (const auto& [pipelined, every] : {std::pair(false, 1), {true, 1}, {true, 3}}) {
    const Host unbroken;
    Interpreter reference(pipeline(unbroken, pipelined, every));
    reference.step(9);
    for (const int saved_at : {0, 4, 6}) {
      const Host before;
      Machine machine = compile(pipeline(before, pipelined, every));
      machine.step(saved_at);
      if (saved_at == 4) machine.read("video/total");
      save(machine, path);
      const Host after;
      *after.sink.seen = *before.sink.seen;
      Machine resumed = restore(path, after.bindings());
      resumed.step(9 - saved_at);
      EXPECT_EQ(*after.sink.seen, *unbroken.sink.seen) << pipelined << every << saved_at;
      EXPECT_TRUE(same_fields(resumed, reference));
    }
  }
}

TEST_F(Bound, AHostOperatorCanStillBeRewoundAfterARestore) {
  Machine machine = compile(pipeline(first, false, 1));
  machine.step();
  EXPECT_EQ(machine.read("video/total").at(0), 10 + 11);
  save(machine, path);
  Machine resumed = restore(path, Host().bindings());
  resumed.write("video/gain", 2);
  EXPECT_EQ(resumed.read("video/total").at(0), 10 + 22);
}

TEST_F(Bound, AFrameThatAnActuatorRefusedIsOfferedAgain) {
  Graph g;
  g.actuator("out", g.step_number(Element::Float32), [](const Frame& frame) {
    if (frame.step() == 2) throw Error("the disk is full");
  });
  Machine machine = compile(g);
  EXPECT_THAT([&] { machine.step(5); }, fails_with("the disk is full"));
  save(machine, path);
  RestoreOptions options;
  options.bindings = {{"out", first.sink.actuator()}};
  restore(path, options).step();
  EXPECT_THAT(*first.sink.seen, ElementsAre(2, 3));
}

TEST_F(Bound, AMissingOrUnfitBindingIsNamed) {
  save(compile(pipeline(first, true, 1)), path);
  EXPECT_THAT([&] { restore(path); },
              fails_with(path.string(), "the sensor 'video/in'", "the host operator 'video/total'",
                         "the actuator 'video/out'"));
  RestoreOptions options = first.bindings();
  options.bindings.at("video/in") = first.sink.actuator();
  EXPECT_THAT([&] { restore(path, options); }, fails_with("the sensor 'video/in' is of another kind"));
  options.bindings.at("video/in") = Sensor(first.source.sensor().call);
  EXPECT_THAT([&] { restore(path, options); }, fails_with("the sensor 'video/in'", "no load hook"));
  EXPECT_EQ(inspect(path).fields[1].role, Role::Sensor);
}

TEST_F(Bound, AUsersOpenClIsBuiltOnlyWhenTrustedAndKeepsItsVariant) {
  Graph g;
  const Field u = g.state("u", {64});
  u.next(opencl_kernel({u}, {u.type()}, {increment("slow", 1'000'000), increment("quick", 0)})[0]);
  RestoreOptions options;
  options.cache_directory = "";
  Machine machine = compile(g, options);
  machine.step(3);
  save(machine, path);
  EXPECT_THAT([&] { restore(path); }, fails_with("OpenCL C", "binding_test.cpp", "trust_source"));
  options.trust_source = true;
  Machine resumed = restore(path, options);
  resumed.step(2);
  EXPECT_EQ(resumed.read("u").at(0), 5);
  EXPECT_THAT(explain(resumed), HasSubstr("'quick', in use\n"));
}

TEST_F(Bound, NoiseTransformsAndProductsContinueBitForBit) {
  Graph g;
  const Field u = g.state("u", g.uniform({128, 128}, 1));
  const Field smooth = rfft_inverse(rfft(u) * 0.5, u.grid());
  u.next(tanh(matmul(smooth, transpose(u)) / 32) + g.normal(u.grid(), 2));
  Machine machine = compile(g);
  machine.step(3);
  save(machine, path);
  Machine resumed = restore(path);
  EXPECT_EQ(resumed.step(4), machine.step(4));
  EXPECT_TRUE(same_fields(resumed, machine));
  Interpreter reference(g);
  reference.step(7);
  EXPECT_THAT(resumed.read("u").to_vector<float>(),
              ::testing::Pointwise(::testing::FloatNear(1e-3), reference.read("u").to_vector<float>()));
}

}  // namespace
}  // namespace pinion::testing
