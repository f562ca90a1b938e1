#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pinion/array.hpp"
#include "pinion/opencl_objects.hpp"
#include "plan.hpp"

namespace pinion::runtime {

struct BuildSettings {
  BuildCallback on_build;
  std::optional<std::string> cache_directory;
};

/// Empty if there is no cache.
std::filesystem::path cache_directory_of(const BuildSettings& settings);
/// How many programs are built at a time.
unsigned parallel_builds(const DeviceInfo& device);

/// Where a launch stands in a plan.
struct Site {
  std::size_t section = 0;
  std::size_t launch = 0;

  auto operator<=>(const Site&) const = default;
};

/// Takes a launch's start, counted from that of the first, and its length, in seconds.
using LaunchTimes = std::function<void(Site, double start, double seconds)>;

/// Timing a kernel takes this many launches, or samples of several short ones.
inline constexpr int launches_to_time = 7;

struct BuiltProgram;

/// A kernel that could run at a site.
struct Entrant {
  const kernels::Record* record = nullptr;
  int steps = 1;
  double seconds_per_step = std::numeric_limits<double>::infinity();
  std::shared_ptr<const BuiltProgram> program;
};

/// A plan's buffers and kernels on a device. The plan and its graph must outlive it. It notes in the graph
/// which variant of each user's kernel it has settled on.
class Executor {
 public:
  /// Refuses a plan that needs more than the device has, before anything is built.
  Executor(const plan::Plan& plan, ir::Dataflow& graph, const DeviceInfo& device,
           const BuildSettings& settings);
  ~Executor();

  // These only queue work.
  void run(std::uint32_t section);
  void advance(std::uint64_t steps);
  void send(std::size_t port, std::size_t slot);
  void receive(std::size_t port, std::size_t slot);

  /// Waits for the steps and the ports' transfers.
  void finish();
  /// Pinned host memory for a frame, once no transfer uses it.
  std::span<std::byte> slot(std::size_t port, std::size_t slot);

  void upload(plan::Place place, const ir::Node& node, const Array& array);
  Array download(plan::Place place, const ir::Node& node);

  // These time launches on the live buffers. No swap follows, so the states stay as they are.
  /// Builds and times each entrant. One that cannot be built or launched keeps its infinite time.
  void race(Site site, std::vector<Entrant>& entrants);
  /// The seconds a step, when each of these counts of steps is made at once.
  std::vector<double> time_steps(const std::vector<int>& counts);

  /// Has `change_plan` put the winner's record in the place of `kernel`, and launches it from then on.
  void change_kernel(std::uint32_t kernel, const Entrant& winner, const std::function<void()>& change_plan);
  /// Follows a plan that has lost its stride.
  void drop_stride();

  /// Reports every launch that `work` makes.
  void record(const std::function<void()>& work, const LaunchTimes& report);

  /// Counts those of `advance`.
  std::uint64_t launches() const;
  RuntimeInfo info() const;
  /// A line on each variant of each user's kernel.
  std::string list_variants() const;

 private:
  class OnDevice;
  std::unique_ptr<OnDevice> device_;
};

}  // namespace pinion::runtime
