#include <future>
#include <stdexcept>
#include <thread>

#include "pinion/checkpoint.hpp"
#include "pinion/ops.hpp"
#include "support/device.hpp"

namespace pinion::testing {
namespace {

class Background : public ::testing::Test {
 protected:
  Background() {
    const Field count = g.state("count", {40, 50}, 0, Element::Int32);
    count.next(shift(count, {1, 1}, Border::Cyclic) + 1);
    g.probe("largest", field_reduce_max(count));
  }

  static void wait_until(const std::function<bool()>& holds) {
    while (!holds()) std::this_thread::yield();
  }

  Graph g;
};

TEST_F(Background, GivesReadersOnOtherThreadsWholeSteps) {
  Machine machine = compile(g);
  machine.run();
  const auto read_as_it_advances = [&] {
    for (std::uint64_t last = 0, changes = 0; changes < 10;) {
      const auto [step, fields] = machine.snapshot({"count", "largest"});
      EXPECT_THAT(fields.at("count").to_vector<std::int32_t>(), ::testing::Each(step));
      EXPECT_EQ(fields.at("largest").at(0), step);
      changes += std::exchange(last, step) < step ? 1 : 0;
    }
  };
  auto other = std::async(std::launch::async, read_as_it_advances);
  read_as_it_advances();
  other.get();
  const ScratchFolder folder;
  save(machine, folder / "run");
  EXPECT_EQ(read_saved_field(folder / "run", "count").at(7), inspect(folder / "run").steps);
  EXPECT_TRUE(machine.running());
  EXPECT_THAT([&] { machine.step(); }, fails_with("running"));

  const std::uint64_t stopped_at = machine.stop();
  EXPECT_FALSE(machine.running());
  EXPECT_EQ(machine.read("count").at(0), stopped_at);
  EXPECT_EQ(machine.step(), stopped_at + 1);
}

TEST_F(Background, LetsAReaderInWhenASensorTurnsSlow) {
  constexpr std::uint64_t quick_frames = 3000;
  g.sensor("in", {}, [](const Frame& frame) {
    if (frame.step() > quick_frames) std::this_thread::sleep_for(std::chrono::milliseconds(50));
    return false;
  });
  Machine machine = compile(g);
  machine.run();
  wait_until([&] { return machine.steps() > quick_frames; });
  const std::uint64_t asked_at = machine.steps();
  EXPECT_LT(machine.snapshot({}).step, asked_at + 20);
}

TEST_F(Background, EndsAtAResetOrWithItsMachine) {
  Machine machine = compile(g);
  machine.run();
  wait_until([&] { return machine.steps() > 0; });
  machine.reset();
  EXPECT_FALSE(machine.running());
  EXPECT_EQ(machine.read("largest").at(0), 0);
  machine.run();
  const Machine moved = std::move(machine);
  wait_until([&] { return moved.steps() > 0; });
}

TEST_F(Background, HandsACallbacksExceptionToStop) {
  g.actuator("out", g.step_number(),
             [](const Frame& frame) {
               if (frame.values<std::int32_t>()[0] == 6) throw std::logic_error("from a callback");
             },
             {.every = 3});
  Machine machine = compile(g);
  machine.run();
  wait_until([&] { return !machine.running(); });
  EXPECT_THROW(machine.stop(), std::logic_error);
  EXPECT_EQ(machine.stop(), 6);
  EXPECT_EQ(machine.read("largest").at(0), 6);
}

TEST_F(Background, CanBeStoppedByACallbackThatMayDoNothingElse) {
  std::optional<Machine> machine;
  g.actuator("out", g.step_number(),
             [&](const Frame& frame) {
               if (frame.step() == 0) return;
               EXPECT_THAT([&] { machine->read("count"); }, fails_with("a callback may call only"));
               EXPECT_THAT([&] { machine->step(); }, fails_with("a callback may call only"));
               EXPECT_EQ(machine->stop(), frame.step());
             },
             {.every = 5});
  machine = compile(g);
  machine->run();
  wait_until([&] { return !machine->running(); });
  EXPECT_EQ(machine->steps(), 5);
  EXPECT_EQ(machine->step(100), 10);
}

}  // namespace
}  // namespace pinion::testing
