#include <algorithm>
#include <atomic>
#include <fstream>
#include <future>
#include <map>

#include "support/device.hpp"
#include "support/models.hpp"
#include "support/plans.hpp"

namespace pinion::testing {
namespace {

namespace fs = std::filesystem;

TEST(Devices, AreChosenByTypeIndexOrName) {
  const std::vector<DeviceInfo> all = list_devices();
  ASSERT_FALSE(all.empty());
  for (const DeviceInfo& device : all) {
    EXPECT_EQ(find_device(std::to_string(device.index)).index, device.index);
    EXPECT_EQ(find_device(device.name.substr(1)).name, device.name);
    EXPECT_EQ(find_device(to_string(device.type)).type, device.type);
  }
  EXPECT_EQ(list_devices(DeviceType::Cpu).size() + list_devices(DeviceType::Gpu).size() +
                list_devices(DeviceType::Accelerator).size(),
            all.size());
  EXPECT_EQ(find_device("Default").type,
            list_devices(DeviceType::Gpu).empty() ? DeviceType::Cpu : DeviceType::Gpu);
  EXPECT_EQ(list_devices(DeviceType::Default).at(0).index, find_device("default").index);
}

TEST(Devices, AChoiceThatMatchesNoneListsThem) {
  EXPECT_THAT([] { find_device("abacus"); },
              fails_with<DeviceError>("'abacus'", "0: " + list_devices()[0].name));
  EXPECT_THAT([] { find_device("99"); }, fails_with<DeviceError>("'99'"));
}

TEST(Devices, AGraphThatExceedsOneIsRefusedBeforeAnythingRuns) {
  Graph g;
  g.state("vast", {1 << 20, 1 << 19});
  Options options;
  options.on_build = [](const ProgramInfo&) { ADD_FAILURE() << "a program was built"; };
  EXPECT_THAT([&] { compile(g, options); }, fails_with<DeviceError>("'vast'", "2.00 TiB", "largest buffer"));

  const Graph graph = gray_scott({64, 64});
  DeviceInfo small = find_device();
  small.memory_bytes = 40'000;
  EXPECT_THAT([&] { machine_for(graph, plan_for(graph), options, small); },
              fails_with<DeviceError>("needs 64.00 KiB", "'u'"));
}

TEST(Devices, OneWithoutFloat64SaysSo) {
  Graph g;
  g.state("wide", {4}, 1, Element::Float64);
  DeviceInfo narrow = find_device();
  narrow.has_float64 = false;
  EXPECT_THAT([&] { machine_for(g, plan_for(g), {}, narrow); },
              fails_with<DeviceError>("float64", narrow.name));
}

TEST(Information, DescribesEachKindOfObject) {
  const Graph graph = heat({16, 32});
  Machine machine = compile(graph, without({"time-fusion"}));
  EXPECT_FALSE(machine.runtime_info().last_step);
  machine.step(3);
  const RuntimeInfo info = machine.runtime_info();
  EXPECT_THAT(machine.device().platform.version, ::testing::StartsWith("OpenCL "));
  EXPECT_EQ(info.context.device_count, 1);
  ASSERT_EQ(info.kernels.size(), 1);
  EXPECT_EQ(info.kernels[0].name, "pinion_map");
  EXPECT_EQ(info.kernels[0].argument_count, 2);
  EXPECT_THAT(info.programs[0].source, ::testing::HasSubstr("FP_CONTRACT OFF"));
  ASSERT_EQ(info.buffers.size(), 2);
  EXPECT_EQ(info.buffers[1].bytes, sizeof(float) * 16 * 32);
  ASSERT_TRUE(info.last_step);
  EXPECT_TRUE(info.last_step->is_kernel_launch);
  EXPECT_EQ(info.last_step->status, EventStatus::Complete);
}

std::map<std::string_view, int> live_objects() {
  std::map<std::string_view, int> counts;
  report_live_objects([&](const LiveObject& object) {
    EXPECT_NE(object.handle, nullptr);
    EXPECT_GE(object.reference_count, 1);
    ++counts[object.type_name];
  });
  return counts;
}

TEST(LiveObjects, AreReportedByTypeAndNoneOutlivesItsMachine) {
  ASSERT_THAT(live_objects(), ::testing::IsEmpty());
  {
    Machine machine = compile(heat({16, 32}), without({"time-fusion"}));
    machine.step(5000);
    const std::map<std::string_view, int> expected = {{"cl_context", 1}, {"cl_command_queue", 1},
                                                      {"cl_program", 1}, {"cl_kernel", 1},
                                                      {"cl_mem", 2},     {"cl_event", 1}};
    EXPECT_EQ(live_objects(), expected);
    const Machine twin = compile(heat({16, 32}), without({"time-fusion"}));
    EXPECT_EQ(live_objects()["cl_program"], 1);
    EXPECT_EQ(live_objects()["cl_kernel"], 2);
  }
  EXPECT_THAT(live_objects(), ::testing::IsEmpty());
}

TEST(LiveObjects, EventsStayFewDuringALongRun) {
  Machine machine = compile(heat({16, 32}), without({"time-fusion"}));
  auto run = std::async(std::launch::async, [&] { machine.step(30'000); });
  int most = 0;
  while (run.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready)
    most = std::max(most, live_objects()["cl_event"]);
  run.get();
  EXPECT_THAT(most, ::testing::AllOf(::testing::Ge(1), ::testing::Le(3)));
}

TEST(Programs, EachIsReportedOnceAndOneAtATime) {
  std::atomic<int> inside = 0;
  std::vector<std::string> reported;
  Options options;
  options.on_build = [&](const ProgramInfo& program) {
    EXPECT_EQ(++inside, 1);
    reported.push_back(program.source);
    --inside;
  };
  std::vector<std::string> held;
  for (const ProgramInfo& program : compile(gray_scott({4, 6}), options).runtime_info().programs)
    held.push_back(program.source);
  EXPECT_GE(held.size(), 2);
  EXPECT_THAT(reported, ::testing::UnorderedElementsAreArray(held));
}

TEST(Programs, ACallbacksExceptionReachesTheCaller) {
  Options options;
  options.on_build = [](const ProgramInfo&) { throw std::logic_error("stop"); };
  EXPECT_THAT([&] { compile(gray_scott({4, 6}), options); }, fails_with<std::logic_error>("stop"));
  EXPECT_THAT(live_objects(), ::testing::IsEmpty());
}

TEST(Programs, AFailedBuildThrowsTheDriversLogAndLeaksNothing) {
  const Graph graph = gray_scott({4, 6});
  plan::Plan plan = plan_for(graph);
  plan.kernels.back().source += "constant int broken = undeclared_name;\n";
  EXPECT_THAT([&] { machine_for(graph, plan); },
              fails_with<BuildError>("could not build", "undeclared_name"));
  EXPECT_THAT(live_objects(), ::testing::IsEmpty());
}

class Cache : public ::testing::Test {
 protected:
  /// Runs a model, checks it, and says whether its one program came from the cache.
  bool hits(Border border = Border::Cyclic, const std::string& below = "new/folder") const {
    Options options = without({"time-fusion"});
    options.cache_directory = folder / below;
    const Graph graph = heat({16, 32}, border);
    Machine machine = compile(graph, options);
    EXPECT_TRUE(steps_like_interpreter(machine, graph, {2}));
    return machine.runtime_info().programs.at(0).from_cache;
  }

  std::vector<fs::path> entries() const {
    return {fs::directory_iterator(folder / "new/folder"), fs::directory_iterator()};
  }

  ScratchFolder folder;
};

TEST_F(Cache, ServesTheSameProgramAndNoOther) {
  EXPECT_FALSE(hits());
  EXPECT_TRUE(hits());
  EXPECT_FALSE(hits(Border::Clamp));
  EXPECT_EQ(entries().size(), 2);
}

TEST_F(Cache, RebuildsADamagedEntry) {
  hits();
  const fs::path entry = entries().at(0);
  for (const std::uintmax_t size : {fs::file_size(entry) / 2, std::uintmax_t{0}}) {
    fs::resize_file(entry, size);
    EXPECT_FALSE(hits());
  }
  std::fstream(entry, std::ios::in | std::ios::out).seekp(-200, std::ios::end) << "damage";
  EXPECT_FALSE(hits());
  EXPECT_TRUE(hits());
}

TEST_F(Cache, RefusesAnotherProgramsEntry) {
  hits();
  hits(Border::Clamp);
  const std::vector<fs::path> both = entries();
  fs::copy_file(both[0], both[1], fs::copy_options::overwrite_existing);
  EXPECT_NE(hits(), hits(Border::Clamp));
}

TEST_F(Cache, IsSharedColdByEightThreads) {
  std::vector<std::future<bool>> runs(8);
  for (auto& run : runs) run = std::async(std::launch::async, [&] { return hits(); });
  for (auto& run : runs) run.get();
  EXPECT_EQ(entries().size(), 1);
  EXPECT_TRUE(hits());
}

TEST_F(Cache, NeedNotBeWritable) {
  std::ofstream(folder / "file") << "no folder can go here";
  EXPECT_FALSE(hits(Border::Cyclic, "file/below"));
}

}  // namespace
}  // namespace pinion::testing
