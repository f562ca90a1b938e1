#include <fstream>
#include <nlohmann/json.hpp>

#include "bandwidth.hpp"
#include "pinion/pinion.hpp"
#include "support/device.hpp"
#include "support/models.hpp"

namespace pinion::testing {
namespace {

using ::testing::HasSubstr;

TEST(Profile, AdvancesAsStepDoesAndCountsEachLaunchWithItsBytes) {
  const Graph graph = heat({16, 32});
  Machine machine = compile(graph, with_schedules(Schedules::ForDevice, 4));
  const Profile measured = profile(machine, 13);
  Interpreter reference(graph);
  reference.step(13);
  EXPECT_TRUE(same_fields(machine, reference));
  EXPECT_EQ(measured.steps, 13);
  EXPECT_EQ(machine.launches(), 4);
  ASSERT_EQ(measured.kernels.size(), 2);
  EXPECT_EQ(measured.kernels[0].count, 3);
  EXPECT_EQ(measured.kernels[1].count, 1);
  EXPECT_EQ(measured.kernels[0].bytes, 2 * 16 * 32 * 4);
  EXPECT_GT(measured.share_of_peak(measured.kernels[0]), 0);
  EXPECT_EQ(measured.events.size(), 4);
  EXPECT_TRUE(std::ranges::is_sorted(measured.events, {}, &TraceEvent::start));
  EXPECT_THAT(to_string(measured),
              ::testing::AllOf(HasSubstr("up to 4 steps a launch"), HasSubstr("4.00 KiB")));
  EXPECT_TRUE(profile(machine, 0).kernels.empty());
  EXPECT_THROW(profile(machine, -1), Error);
  machine.run();
  EXPECT_THAT([&] { profile(machine, 1); }, fails_with("running"));
}

TEST(Profile, TimesLibrariesAndPortsAndOutlivesACallbackThatThrows) {
  {
    Graph g;
    const Field u = random_state(g, "u", {16, 32});
    u.next(0.5F * rfft_inverse(rfft(u * u), {16, 32}) + 0.25F);
    std::uint64_t fails_at = 0;
    const auto emit = [&](const Frame& frame) {
      if (frame.step() > 0 && frame.step() == fails_at) throw Error("full");
    };
    g.actuator("out", u + 1, emit, {.pipelined = true});
    Machine machine = compile(g);
    Machine twin = compile(g);
    const Profile measured = profile(machine, 3);
    EXPECT_GT(std::ranges::count(measured.kernels, "a library's kernels", &KernelProfile::schedule), 0);
    std::uint64_t launches = 0;
    for (const KernelProfile& kernel : measured.kernels) launches += kernel.count;
    EXPECT_EQ(launches, machine.launches() + 3);
    fails_at = 4;
    EXPECT_THAT([&] { profile(machine, 5); }, fails_with("full"));
    fails_at = 0;
    twin.step(machine.step(2));
    EXPECT_TRUE(same_fields(machine, twin));
  }
  report_live_objects(
      [](const LiveObject& object) { ADD_FAILURE() << "a " << object.type_name << " leaks"; });
}

TEST(Profile, ALongOneCountsEveryLaunchAndCapsItsEvents) {
  Machine machine = compile(heat({16, 32}), without({"time-fusion"}));
  const Profile measured = profile(machine, Profile::max_events + 7);
  EXPECT_EQ(measured.kernels.at(0).count, Profile::max_events + 7);
  EXPECT_EQ(measured.events.size(), Profile::max_events);
  EXPECT_THAT(to_string(measured), HasSubstr("leaves out 7"));
}

TEST(Profile, HasNoPeakWhereMemoryIsFull) {
  DeviceInfo unmeasured = find_device();
  unmeasured.index = 999;
  EXPECT_EQ(runtime::copy_bandwidth(unmeasured, unmeasured.memory_bytes), 0);
  EXPECT_THAT(to_string(Profile{.kernels = {{"u"}}}), HasSubstr("not known"));
}

TEST(Profile, ATraceIsJsonWhateverTheNames) {
  const ScratchFolder folder;
  const Profile measured{.kernels = {{"a\"}\\b\xff"}}, .events = {{0, 1, 2}}, .events_left_out = 5};
  write_chrome_trace(folder / "trace.json", measured);
  const auto trace = nlohmann::json::parse(std::ifstream(folder / "trace.json"));
  const auto& event = trace.at("traceEvents").back();
  EXPECT_EQ(event.at("name").get<std::string>(), "a\"}\\b\uFFFD");
  EXPECT_EQ(event.at("ts").get<double>(), 1e6);
  EXPECT_EQ(event.at("dur").get<double>(), 2e6);
  EXPECT_EQ(trace.at("otherData").at("events_left_out").get<int>(), 5);
  EXPECT_THAT([&] { write_chrome_trace(folder / "no" / "trace.json", measured); },
              fails_with("cannot write"));
}

}  // namespace
}  // namespace pinion::testing
