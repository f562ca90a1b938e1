#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "pinion/array.hpp"
#include "pinion/opencl_objects.hpp"
#include "plan.hpp"

namespace pinion::runtime {

struct BuildSettings {
  BuildCallback on_build;
  std::optional<std::string> cache_directory;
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
