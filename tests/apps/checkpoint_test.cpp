#include <fmt/format.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "apps/command.hpp"
#include "formats/bytes.hpp"
#include "pinion/pinion.hpp"

namespace pinion::testing {
namespace {

namespace fs = std::filesystem;
using Checkpoints = Command;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST_F(Checkpoints, AResumedRunHasTheBitsOfAnUnbrokenOne) {
  expect_exact_resume("heat --size 23x41 --set diffusion=0.11", {"u"});
  expect_exact_resume("gray-scott --size 23x41 --set kill=0.05", {"u", "v"});
  expect_exact_resume("life --size 23x41", {"cells"});
}

TEST_F(Checkpoints, AKilledRunLeavesAMultipleOfEvery) {
  succeed("run heat --size 23x41 --steps 5 --checkpoint c");
  const pid_t process = start("resume c --until 1000000000000 --every 1009");
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  EXPECT_NO_THROW(while (inspect(folder / "c").steps < 3000 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  });
  ::kill(process, SIGKILL);
  EXPECT_EQ(wait_for(process).status, 128 + SIGKILL);

  const std::uint64_t saved = inspect(folder / "c").steps;
  EXPECT_GE(saved, 3000);
  EXPECT_EQ(saved % 1009, 0);
  succeed(fmt::format("run heat --size 23x41 --steps {} --checkpoint whole", saved));
  EXPECT_TRUE(same_bits(exported("c", "u"), exported("whole", "u")));
}

TEST_F(Checkpoints, TheLastStepIsSavedWhateverEveryIs) {
  succeed("run heat --size 23x41 --steps 25 --every 10 --checkpoint c");
  EXPECT_EQ(inspect(folder / "c").steps, 25);
  succeed("resume c --until 30 --every 9223372036854775807");
  EXPECT_EQ(inspect(folder / "c").steps, 30);
}

TEST_F(Checkpoints, ResumingToAStepAlreadyReachedChangesNothing) {
  succeed("run heat --size 23x41 --steps 10 --checkpoint c");
  const auto written = fs::last_write_time(folder / "c");
  EXPECT_THAT(succeed("resume c --until 10").out, HasSubstr("already at step 10"));
  EXPECT_THAT(succeed("resume c --until 3").out, HasSubstr("already at step 10"));
  EXPECT_EQ(fs::last_write_time(folder / "c"), written);
}

TEST_F(Checkpoints, RunReplacesAFileOnlyWhenTold) {
  file_holding(folder / "c", "precious");
  expect_failure(1, "run heat --size 23x41 --checkpoint c", "--overwrite");
  expect_failure(2, "run heat --size 23x41 --checkpoint c --overwrite --set speed=1", "speed");
  EXPECT_EQ(bytes_of(folder / "c"), "precious");
  succeed("run heat --size 23x41 --steps 2 --checkpoint c --overwrite");
  EXPECT_EQ(inspect(folder / "c").steps, 2);
}

TEST_F(Checkpoints, AnUnwritablePathStopsTheRunBeforeItStarts) {
  const std::string endless = "run heat --size 23x41 --steps 1000000000000 --checkpoint ";
  expect_failure(1, endless + "absent/c", "cannot write 'absent/c': No such file", "timeout 120");
  expect_failure(1, endless + "no-drivers", "not a regular file", "timeout 120");
  expect_failure(1, endless + std::string(300, 'c'), "too long", "timeout 120");
}

TEST_F(Checkpoints, InspectAndExportNeedNoDevice) {
  succeed("run gray-scott --size 23x41 --steps 12 --set feed=0.25 --checkpoint c");
  EXPECT_THAT(succeed("inspect c", without_opencl).out,
              AllOf(HasSubstr("step: 12\n"), HasSubstr(find_device().name), HasSubstr("float32{23, 41}"),
                    ContainsRegex("v +state"), ContainsRegex("feed +parameter"),
                    ContainsRegex("total +probe"), HasSubstr("kernels:\n  ")));

  succeed("export c v v.npy", without_opencl);
  EXPECT_TRUE(same_bits(read_npy(folder / "v.npy"), restore(folder / "c").read("v")));
  succeed("export c feed feed.NPY", without_opencl);
  EXPECT_EQ(read_npy(folder / "feed.NPY").at(0), 0.25);
  expect_failure(1, "export c total total.npy", "no OpenCL device", without_opencl);
}

TEST_F(Checkpoints, AnImageSpansTheFiniteValuesUnlessGivenARange) {
  Graph g;
  g.state("mixed", Array({1, 5}, std::vector<float>{-2, 0, 8, NAN, HUGE_VALF}));
  g.state("ones", {1, 2}, 1);
  save(compile(g), folder / "c");
  const auto image = [&](const std::string& arguments) {
    succeed("export " + arguments);
    return read_png_grey(folder / "out.Png").to_vector<float>();
  };
  EXPECT_THAT(image("c mixed out.Png"), ElementsAre(0, 0.2f, 1, 0, 1));
  EXPECT_THAT(image("--range -4 6 c mixed out.Png"), ElementsAre(0.2f, 0.4f, 1, 0, 1));
  EXPECT_THAT(image("c ones out.Png"), ElementsAre(1, 1));
}

TEST_F(Checkpoints, AnImageShowsOneLayerOrAMagnitudeOrTheColours) {
  Graph g;
  g.state("volume", Array({3, 1, 2}, std::vector<float>{0, 1, 2, 3, 4, 5}));
  g.state("arrows", Array({1, 2}, {2}, std::vector<float>{0, -1, 3, -4}));
  g.state("waves", Array({1, 2}, std::vector<std::complex<float>>{{0, 2}, {-3, 4}}));
  g.state("matrices", Array({1, 1}, {2, 2}, std::vector<float>(4)));
  const Array dim = Array({1, 1}, {3}, std::vector<std::uint8_t>{10, 20, 30}).as(Element::Color);
  g.state("dim", dim);
  save(compile(g), folder / "c");
  const auto image = [&](const std::string& field, const std::string& subject) {
    EXPECT_THAT(succeed("export c " + field + " out.png --range 0 5").out, HasSubstr(subject));
    return read_png_grey(folder / "out.png").to_vector<float>();
  };
  EXPECT_THAT(image("volume", "layer 1 of float32{3, 1, 2}"), ElementsAre(0.4f, 0.6f));
  EXPECT_THAT(image("volume --layer 2", "layer 2"), ElementsAre(0.8f, 1));
  EXPECT_THAT(image("arrows", "magnitude"), ElementsAre(0.2f, 1));
  EXPECT_THAT(image("waves", "magnitude"), ElementsAre(0.4f, 1));
  succeed("export c dim out.png");
  EXPECT_TRUE(same_bits(read_png_color(folder / "out.png"), dim));

  expect_failure(1, "export c volume out.png --layer 3", "has no layer 3");
  expect_failure(1, "export c arrows out.png --layer 0", "has no layer 0");
  expect_failure(1, "export c matrices out.png", "export it as .npy");
}

TEST_F(Checkpoints, PortsAreListedAndCannotBeResumed) {
  Graph g;
  const Field total = g.state("total", {4});
  total.next(total + g.sensor("camera", {{4}}, [](Frame&) { return false; }));
  save(compile(g), folder / "c");
  EXPECT_THAT(succeed("inspect c").out, ContainsRegex("camera +sensor"));
  expect_failure(1, "resume c --until 5", "'camera'");
  expect_failure(1, "export c camera out.npy", "'camera' is a sensor");
  EXPECT_THAT(exported("c", "total").to_vector<float>(), ElementsAre(0, 0, 0, 0));
}

TEST_F(Checkpoints, OpenClSourceIsBuiltOnlyWithTrust) {
  const KernelVariant doubling{"twice",
                               R"(
    kernel void twice(global const float* x, global float* y) { y[get_global_id(0)] = 2 * x[get_global_id(0)]; })",
                               {2}};
  Graph g;
  const Field x = g.state("x", {2}, 1);
  x.next(g.probe("doubled", opencl_kernel({x}, {x.type()}, {doubling})[0]));
  save(compile(g), folder / "c");
  expect_failure(1, "resume c --until 3", "trust");
  expect_failure(1, "export c doubled out.npy", "trust");
  succeed("resume c --until 3 --trust");
  succeed("export c doubled out.npy --trust");
  EXPECT_THAT(read_npy(folder / "out.npy").to_vector<float>(), ElementsAre(16, 16));
}

TEST_F(Checkpoints, ExportRefusesWhatItCannotWrite) {
  succeed("run heat --size 23x41 --steps 1 --checkpoint c.npy");
  expect_failure(1, "export c.npy w out.npy", "no field 'w'; it has diffusion, total, u");
  expect_failure(1, "export c.npy diffusion out.png", "2-D");
  expect_failure(1, "export c.npy u absent/out.npy", "absent/out.npy");
  expect_failure(2, "export c.npy u ./c.npy", "the checkpoint itself");
  EXPECT_EQ(inspect(folder / "c.npy").steps, 1);
}

TEST_F(Checkpoints, ADamagedFileIsRefusedAndLeftAlone) {
  succeed("run heat --size 23x41 --steps 1 --checkpoint c");
  std::string bytes = bytes_of(folder / "c");
  bytes[bytes.size() / 2] ^= 1;
  file_holding(folder / "damaged", bytes);
  for (const std::string file : {"damaged", "absent"}) {
    expect_failure(1, "inspect " + file, file);
    expect_failure(1, "resume " + file + " --until 5", file);
    expect_failure(1, "export " + file + " u out.npy", file);
  }
  EXPECT_EQ(bytes_of(folder / "damaged"), bytes);
  EXPECT_FALSE(fs::exists(folder / "out.npy"));
}

}  // namespace
}  // namespace pinion::testing
