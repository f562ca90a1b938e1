#include "apps/command.hpp"
#include "formats/bytes.hpp"
#include "pinion/device.hpp"
#include "pinion/formats.hpp"

namespace pinion::testing {
namespace {

using CommandLine = Command;
using ::testing::AllOf;
using ::testing::HasSubstr;

TEST_F(CommandLine, HelpGoesToStdout) {
  EXPECT_THAT(succeed("--help", without_opencl).out, AllOf(HasSubstr("resume"), HasSubstr("export")));
  EXPECT_THAT(succeed("run --help", without_opencl).out, HasSubstr("heat, gray-scott, life"));
  EXPECT_THAT(succeed("--version", without_opencl).out, ::testing::MatchesRegex("pinion [0-9.]+\n"));
}

TEST_F(CommandLine, WrongUsageGivesStatusTwoAndNamesTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "expected devices, run"},
      {"walk", "walk"},
      {"run", "MODEL"},
      {"run wave", "no model 'wave'; the models are heat, gray-scott, life"},
      {"run heat --fast", "--fast"},
      {"run heat --steps -1", "--steps: expected a whole number from 0"},
      {"run heat --steps 1e3", "got '1e3'"},
      {"run heat --steps 9223372036854775808", "got '9223372036854775808'"},
      {"run heat --size 0", "--size: expected N or ROWSxCOLUMNS"},
      {"run heat --size 4x", "got '4x'"},
      {"run heat --size 4x4x4", "got '4x4x4'"},
      {"run wave3d --size 4x4", "expected N or LAYERSxROWSxCOLUMNS"},
      {"run cavity --input in.png", "cavity takes no --input"},
      {"run heat --set diffusion", "NAME=VALUE"},
      {"run heat --set diffusion=0.1x", "got 'diffusion=0.1x'"},
      {"run heat --set diffusion=nan", "finite"},
      {"run heat --set diffusion=1e39", "float32"},
      {"run heat --every 5", "--checkpoint"},
      {"run heat --every 0 --checkpoint c", "--every: expected a whole number from 1"},
      {"run heat --checkpoint ''", "--checkpoint: expected the name of a file"},
      {"run heat --input photo.jpg", ".npy or .png, got 'photo.jpg'"},
      {"resume c", "--until"},
      {"inspect", "FILE"},
      {"export c u", "OUT"},
      {"export c u out.txt", "got 'out.txt'"},
      {"export c u out.png --range 1 1", "two different"},
      {"export c u out.png --range 1", "--range"},
      {"export c u out.npy --range 0 1", ".png only"},
      {"export c u out.npy --layer 0", ".png only"},
  };
  for (const auto& [arguments, cause] : cases) expect_failure(2, arguments, cause, without_opencl);
}

TEST_F(CommandLine, AnUnknownParameterListsTheKnownOnes) {
  expect_failure(2, "run gray-scott --size 23x41 --set u=1",
                 "no parameter 'u'; it has diffusion_u, diffusion_v, feed, kill");
}

TEST_F(CommandLine, UnsuitableInputIsRefused) {
  write_npy(folder / "cube.npy", random_array({{2, 3, 4}}, 1));
  write_npy(folder / "plane.npy", random_array({{2, 3}}, 1));
  write_npy(folder / "huge.npy", Array({2, 2}, std::vector<double>{0, 0, 1e300, 0}));
  file_holding(folder / "text.png", "no image here");
  expect_failure(1, "run heat --input cube.npy", "'cube.npy' has the shape {2, 3, 4}");
  expect_failure(1, "run wave3d --input plane.npy", "wave3d needs layers, rows and columns");
  expect_failure(1, "run heat --input huge.npy", "inf at row 1, column 0");
  expect_failure(1, "run heat --input text.png", "'text.png': it is not a PNG");
  expect_failure(1, "run heat --input absent.npy", "'absent.npy': No such file");
  expect_failure(2, "run heat --input plane.npy --size 3x2", "--size is 3x2, but 'plane.npy' is 2x3");
}

TEST_F(CommandLine, AGridTooLargeForTheDeviceIsAnError) {
  expect_failure(1, "run heat --size 1000000", "{1000000, 1000000}");
}

TEST_F(CommandLine, DevicesListsEveryDevice) {
  const std::string listing = succeed("devices").out;
  for (const DeviceInfo& device : list_devices()) {
    EXPECT_THAT(listing, HasSubstr(std::to_string(device.index) + ": " + device.name));
  }
  EXPECT_THAT(listing, HasSubstr("chosen: " + std::to_string(find_device().index)));
}

TEST_F(CommandLine, TheDeviceOptionGoesOnEitherSideAndOverridesTheEnvironment) {
  const std::string wrong_default = "env PINION_DEVICE=no-such-device";
  const auto runs_on_first = HasSubstr("on " + find_device("0").name);
  EXPECT_THAT(succeed("--device 0 run heat --size 23x41 --steps 1", wrong_default).out, runs_on_first);
  EXPECT_THAT(succeed("run heat --size 23x41 --steps 1 --checkpoint c --device 0", wrong_default).out,
              runs_on_first);
  EXPECT_THAT(succeed("resume c --until 2 --device 0", wrong_default).out, runs_on_first);
  succeed("export c total total.npy --device 0", wrong_default);
  expect_failure(1, "run heat", "no-such-device", wrong_default);
  expect_failure(1, "resume c --until 3 --device no-such-device", "no-such-device");
}

TEST_F(CommandLine, WithNoDeviceTheErrorSaysWhatToInstall) {
  expect_failure(1, "devices", "pocl-opencl-icd", without_opencl);
  expect_failure(1, "run heat", "pocl-opencl-icd", without_opencl);
}

TEST_F(CommandLine, ExplainsTheKernelsAndDrawsTheGraph) {
  EXPECT_THAT(succeed("run heat --size 23x41 --steps 0 --explain --dot heat.dot").out,
              ::testing::ContainsRegex("[Kk]ernel"));
  EXPECT_THAT(bytes_of(folder / "heat.dot"), AllOf(::testing::StartsWith("digraph"), HasSubstr("diffusion")));
  expect_failure(1, "run heat --dot absent/heat.dot", "cannot write 'absent/heat.dot': No such file");
}

TEST_F(CommandLine, EightProcessesShareAColdCacheAndALaterOneBuildsNothing) {
  const std::string arguments = "run heat --size 23x41 --steps 5 --explain";
  const std::string own_cache = "env PINION_CACHE_DIR=cache";
  EXPECT_THAT(succeed(arguments, own_cache + R"( sh -c 'seq 8 | xargs -P 8 -I {} "$0" "$@"')").out,
              HasSubstr("built in"));
  EXPECT_THAT(succeed(arguments, own_cache).out,
              AllOf(HasSubstr("from the cache"), ::testing::Not(HasSubstr("built in"))));
}

TEST_F(CommandLine, OutputThatIsLostIsAnError) { expect_failure(1, "devices >/dev/full", "No space left"); }

}  // namespace
}  // namespace pinion::testing
