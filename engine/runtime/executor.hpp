#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "pinion/array.hpp"
#include "pinion/opencl_objects.hpp"
#include "plan.hpp"

namespace pinion::runtime {

struct BuildSettings {
  BuildCallback on_build;
  std::optional<std::string> cache_directory;
};

/// A plan's buffers and kernels on a device. The plan must outlive it.
class Executor {
 public:
  /// Refuses a plan that needs more than the device has, before anything is built.
  Executor(const plan::Plan& plan, const DeviceInfo& device, const BuildSettings& settings);
  ~Executor();

  /// Queues a section that does not step.
  void run(std::uint32_t section);
  /// Returns when the steps are done.
  void advance(std::uint64_t steps);

  void upload(plan::Place place, const Array& array);
  Array download(plan::Place place, const FieldType& type);

  /// Counts those of `advance`.
  std::uint64_t launches() const;
  RuntimeInfo info() const;

 private:
  class OnDevice;
  std::unique_ptr<OnDevice> device_;
};

}  // namespace pinion::runtime
