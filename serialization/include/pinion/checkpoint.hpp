#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "pinion/machine.hpp"

namespace pinion {

/// Writes the graph, the state, the step count and the kernel records. Whatever happens meanwhile, `path`
/// holds either its old content or the whole new checkpoint.
void save(const Machine& machine, const std::filesystem::path& path);

struct RestoreOptions : Options {
  /// Builds the OpenCL source in the file as it is. On a CPU device that is native code: by default the
  /// kernels are printed again from their checked records, and a graph with an `opencl_kernel` is refused.
  bool trust_source = false;
  /// A callback for each sensor, actuator and host operator. Its `load` hook gets what `save` gave.
  Bindings bindings;
};

/// Rebuilds a machine at the saved step. It needs none of the code that built the graph.
Machine restore(const std::filesystem::path& path, const RestoreOptions& options = {});
Machine restore(const std::filesystem::path& path, const Options& options);

struct CheckpointInfo {
  std::uint32_t format_version = 0;
  std::string release;  ///< Of the Pinion that wrote it.
  std::string device;   ///< The name of the device that it ran on.
  std::uint64_t steps = 0;
  std::vector<FieldInfo> fields;
  std::vector<std::string> kernels;  ///< A line on each record that this release can read.
};

/// Describes a checkpoint and verifies its checksums. It needs no OpenCL device.
CheckpointInfo inspect(const std::filesystem::path& path);

/// One state or parameter from a checkpoint. It needs no OpenCL device.
Array read_saved_field(const std::filesystem::path& path, const std::string& name);

}  // namespace pinion
