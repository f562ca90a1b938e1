#include <chrono>
#include <stdexcept>

#include "pinion/ops.hpp"
#include "support/device.hpp"
#include "support/streams.hpp"

namespace pinion::testing {
namespace {

[[maybe_unused]] const auto* const open_context = ::testing::AddGlobalTestEnvironment(new OpenContext);

using ::testing::ElementsAre;

/// A machine and the interpreter keep the same time.
template <class Runner>
class Ports : public ::testing::Test {
 protected:
  Runner start() {
    if constexpr (std::same_as<Runner, Machine>) {
      return compile(g);
    } else {
      return Interpreter(g);
    }
  }

  /// A state that holds the step count.
  Field counter() {
    const Field count = g.state("count", {3});
    count.next(count + 1);
    return count;
  }

  Graph g;
  CountingSource source;
  Recorder sink;
  RunningTotal host;
};

using Runners = ::testing::Types<Machine, Interpreter>;
TYPED_TEST_SUITE(Ports, Runners);

TYPED_TEST(Ports, ASensorShowsFrameTAtStepTAndIsAFrameAheadIfPipelined) {
  for (const bool pipelined : {false, true}) {
    this->g = Graph();
    const Field frame = this->g.sensor("in", {{3}}, this->source.sensor(), {.pipelined = pipelined});
    const Field total = this->g.state("total", frame);
    total.next(total + frame);
    auto machine = this->start();
    EXPECT_EQ(*this->source.position, pipelined ? 2 : 1);
    EXPECT_EQ(machine.read("in").at(2), 10);
    machine.step(3);
    EXPECT_EQ(*this->source.position, pipelined ? 5 : 4);
    EXPECT_EQ(machine.read("in").at(2), 13);
    EXPECT_EQ(machine.read("total").at(2), 10 + 10 + 11 + 12);
    machine.reset();
    EXPECT_EQ(*this->source.position, pipelined ? 2 : 1);
    EXPECT_EQ(machine.read("total").at(2), 10);
  }
}

TYPED_TEST(Ports, ASensorWithNothingNewKeepsItsFrameOrZeros) {
  const auto at_step_two = [](Frame& frame) {
    std::ranges::fill(frame.values<float>(), frame.step() + 5);
    return frame.step() == 2;
  };
  this->g.actuator("out", this->g.sensor("in", {{3}}, at_step_two, {.pipelined = true}),
                   this->sink.actuator());
  this->start().step(5);
  EXPECT_THAT(*this->sink.seen, ElementsAre(0, 0, 7, 7, 7, 7));
}

TYPED_TEST(Ports, APipelinedActuatorIsOneTurnLate) {
  const Field value = this->counter() + 100;
  const Recorder late;
  const Recorder sparse;
  const Recorder sparse_and_late;
  this->g.actuator("now", value, this->sink.actuator());
  this->g.actuator("late", value, late.actuator(),
                   {.pipelined = true, .initial = Array({3}, std::vector<float>(3, -1))});
  this->g.actuator("sparse", value, sparse.actuator(), {.every = 2});
  this->g.actuator("sparse and late", value, sparse_and_late.actuator(), {.pipelined = true, .every = 2});
  auto machine = this->start();
  machine.step(1);
  machine.step(4);
  EXPECT_THAT(*this->sink.seen, ElementsAre(100, 101, 102, 103, 104, 105));
  EXPECT_THAT(*late.seen, ElementsAre(-1, 100, 101, 102, 103, 104));
  EXPECT_THAT(*sparse.seen, ElementsAre(100, 102, 104));
  EXPECT_THAT(*sparse_and_late.seen, ElementsAre(0, 100, 102));
  EXPECT_EQ(machine.read("late").at(0), 105);
}

TYPED_TEST(Ports, ASensorSeesWhatAnActuatorEmittedAStepEarlier) {
  const auto echo = [seen = this->sink.seen](Frame& frame) {
    frame.values<float>()[0] = seen->empty() ? 1 : seen->back();
    return true;
  };
  this->g.actuator("out", 2 * this->g.sensor("in", {}, echo), this->sink.actuator());
  this->start().step(3);
  EXPECT_THAT(*this->sink.seen, ElementsAre(2, 4, 8, 16));
}

TYPED_TEST(Ports, AHostOperatorRunsOnceAStepWithNoDelay) {
  const Field total = this->g.host_operator("total", {this->counter()}, {}, this->host.function());
  const auto negated = [](const std::vector<Array>& x) {
    return Array({}, std::vector{-static_cast<float>(x[0].at(0))});
  };
  const Field before = this->g.state("before", {});
  before.next(this->g.host_operator("negated", {total + 1}, {}, negated));
  auto machine = this->start();
  machine.step(4);
  EXPECT_EQ(machine.read("before").at(0), -(1 + 2 + 3) - 1);
  EXPECT_EQ(machine.read("negated").at(0), -(1 + 2 + 3 + 4) - 1);
  EXPECT_EQ(machine.read("total").at(0), 1 + 2 + 3 + 4);
  machine.step();
  EXPECT_EQ(machine.read("total").at(0), 1 + 2 + 3 + 4 + 5);
}

TYPED_TEST(Ports, AWriteReplacesTheCallOfAHostOperatorThatDependsOnIt) {
  this->g.host_operator("total", {this->counter() * this->g.parameter("gain", 1)}, {}, this->host.function());
  auto machine = this->start();
  machine.step(3);
  EXPECT_EQ(machine.read("total").at(0), 1 + 2 + 3);
  machine.write("gain", 10);
  EXPECT_EQ(machine.read("total").at(0), 1 + 2 + 30);
}

/// Throws the first time that it is called with `trigger` set.
template <class Signature, class Trigger>
Callback<Signature> failing_once(const Callback<Signature>& callback, Trigger trigger) {
  return {[call = callback.call, trigger, failed = std::make_shared<bool>(false)](auto&& argument) {
            if (trigger(argument) && !std::exchange(*failed, true)) throw std::logic_error("from a callback");
            return call(argument);
          },
          callback.hooks};
}

TYPED_TEST(Ports, AnExceptionLeavesAWholeStepAndLosesNoFrame) {
  const auto at_step = [](std::uint64_t step) {
    return [step](const Frame& frame) { return frame.step() == step; };
  };
  for (const bool pipelined : {false, true}) {
    this->g = Graph();
    this->sink.seen->clear();
    const CountingSource other;
    const Field count = this->counter();
    const Field first = this->g.sensor("first", {{3}}, other.sensor(), {.pipelined = pipelined});
    const Field second = this->g.sensor("second", {{3}}, failing_once(this->source.sensor(), at_step(2)),
                                        {.pipelined = pipelined});
    const Field total = this->g.host_operator(
        "total", {count}, {},
        failing_once(this->host.function(), [](const std::vector<Array>& x) { return x[0].at(0) == 5; }));
    this->g.actuator("out", first + second + 100 * total, failing_once(this->sink.actuator(), at_step(3)),
                     {.pipelined = pipelined});
    auto machine = this->start();
    std::vector<std::uint64_t> stops;
    for (int failure = 0; failure < 3; ++failure) {
      EXPECT_THROW(machine.step(6 - machine.steps()), std::logic_error);
      stops.push_back(machine.steps());
      EXPECT_EQ(machine.read("count").at(0), machine.steps());
      EXPECT_EQ(machine.read("first").at(0), 10 + machine.steps());
    }
    EXPECT_THAT(stops, ElementsAre(1, pipelined ? 4 : 3, 5));
    machine.step(pipelined ? 2 : 1);
    if (pipelined) this->sink.seen->erase(this->sink.seen->begin());
    EXPECT_THAT(*this->sink.seen, ElementsAre(20, 122, 324, 626, 1028, 1530, 2132));
  }
}

TYPED_TEST(Ports, AResetThatFailsIsFinishedWithoutAskingTwice) {
  int calls = 0;
  this->g.sensor("first", {}, [&](Frame& frame) { return frame.values<float>()[0] = ++calls, true; });
  this->g.sensor("second", {}, failing_once(this->source.sensor(), [&](const Frame&) { return calls == 2; }));
  auto machine = this->start();
  EXPECT_THROW(machine.reset(), std::logic_error);
  EXPECT_EQ(machine.step(0), 0);
  EXPECT_EQ(machine.read("first").at(0), 2);
  EXPECT_EQ(machine.read("second").at(0), 10);
}

TYPED_TEST(Ports, CarryEveryTypeOfField) {
  const std::vector<FieldType> types = {{{5, 37}, {3}, Element::Color},  {{5, 32}, {2, 2}, Element::Float64},
                                        {{33}, {}, Element::Complex64},  {{2, 3, 99}, {}, Element::Float16},
                                        {{4, 19}, {40}, Element::Int32}, {{}, {3}, Element::Bool}};
  std::vector<Array> emitted;
  std::vector<Array> expected;
  for (const FieldType& type : types) {
    const Scope scope = this->g.scope(to_string(type));
    const Array given =
        expected.emplace_back(random_array(type, 1, 0, type.element == Element::Int32 ? 1000 : 1));
    const Field frame =
        this->g.sensor("in", type, [=](Frame& to) { return to.assign(given), true; }, {.pipelined = true});
    const Field kept = this->g.state("kept", this->g.full(type));
    kept.next(flip(frame));
    const Field back =
        this->g.host_operator("same", {flip(kept)}, type, [](const std::vector<Array>& x) { return x[0]; });
    this->g.actuator("out", back, [&](const Frame& from) { emitted.push_back(from.to_array()); },
                     {.every = 2});
  }
  auto machine = this->start();
  emitted.clear();
  machine.step(2);
  ASSERT_EQ(emitted.size(), types.size());
  for (std::size_t k = 0; k < types.size(); ++k) {
    EXPECT_TRUE(same_bits(emitted[k], expected[k]));
    EXPECT_TRUE(same_bits(machine.read(to_string(types[k]) + "/in"), expected[k]));
  }
}

TYPED_TEST(Ports, RefuseDataOfTheWrongType) {
  this->g.host_operator("wrong", {this->counter()}, {{2}}, this->host.function());
  this->g.sensor("in", {}, this->source.sensor());
  auto machine = this->start();
  EXPECT_THAT([&] { machine.step(); },
              fails_with<TypeError>("host operator 'wrong'", "float32{2}", "float32{}"));
  EXPECT_EQ(machine.steps(), 0);
  EXPECT_THAT([&] { machine.write("in", 1); }, fails_with("the sensor 'in'"));
  this->g.sensor("bytes", {{}, {}, Element::UInt8}, this->source.sensor());
  EXPECT_THAT([&] { this->start(); }, fails_with<TypeError>("uint8", "float32"));
}

TEST(PortDeclarations, AreRefusedWhenTheyCannotWork) {
  Graph g;
  const Field u = g.state("u", {2});
  const Sensor sensor = CountingSource().sensor();
  const Actuator actuator = Recorder().actuator();
  EXPECT_THAT([&] { g.sensor("u", {}, sensor); }, fails_with<TypeError>("sensor", "not yet in use"));
  EXPECT_THAT([&] { g.sensor("s", {}, sensor, {.every = 0}); }, fails_with<TypeError>("every 0"));
  EXPECT_THAT([&] { g.sensor("s", {}, sensor, {.max_rate = -1}); }, fails_with<TypeError>("max_rate"));
  EXPECT_THAT([&] { g.sensor("s", {}, {sensor.call, {.save = sensor.hooks.save}}); },
              fails_with<TypeError>("save and load"));
  EXPECT_THAT(
      [&] { g.actuator("a", u, actuator, {.pipelined = true, .initial = Array({}, std::vector{1.0F})}); },
      fails_with<TypeError>("initial value", "float32{2} and float32{}"));
  const Field result = g.host_operator("host", {u}, {}, RunningTotal().function());
  EXPECT_THAT([&] { g.state("s", result + 1); }, fails_with<TypeError>("no host operator", "'host'"));
}

TEST(SparsePorts, LetTheStepsInBetweenFuseThroughTime) {
  Graph g;
  const CountingSource source;
  const Field u = g.state("u", random_array({{64, 128}}, 1));
  u.next(u + 0.2 * laplacian(u, Border::Clamp) +
         g.sensor("heat", {{64, 128}}, source.sensor(), {.every = 16}) / 1024);
  std::vector<Array> frames;
  g.actuator("out", u, [&](const Frame& frame) { frames.push_back(frame.to_array()); },
             {.pipelined = true, .every = 8});
  Machine machine = compile(g, with_schedules(Schedules::ForDevice, 4));
  EXPECT_EQ(launches_for(machine, 40), 10);
  const std::vector<Array> fused = std::exchange(frames, {});
  Interpreter(g).step(40);
  ASSERT_EQ(fused.size(), 6);
  for (std::size_t k = 0; k < fused.size(); ++k) EXPECT_TRUE(same_bits(fused[k], frames.at(k)));

  g.actuator("each", u, [](const Frame&) {});
  EXPECT_THAT(explain(compile(g)), ::testing::HasSubstr("the actuator 'each' has its turn in every step"));
}

TEST(AThrottledSensor, IsNotCalledBeforeItsTime) {
  Graph g;
  g.sensor("in", {}, CountingSource().sensor(), {.max_rate = 200});
  const auto start = std::chrono::steady_clock::now();
  Interpreter(g).step(10);
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(50));
}

}  // namespace
}  // namespace pinion::testing
