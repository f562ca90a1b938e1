#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "executor.hpp"
#include "opencl.hpp"

namespace pinion::runtime {

struct ProgramRequest {
  std::string name;
  std::string source;
  int registers = 0;  ///< See `kernels::Schedule`.
};

struct BuiltProgram {
  std::shared_ptr<const Tracked<cl::Program>> program;
  ProgramInfo info;
};

/// Builds each source, several at a time, unless a live machine has it already. Throws a BuildError
/// with the driver's log.
std::vector<BuiltProgram> build_programs(const cl::Context& context, const DeviceInfo& device,
                                         const std::vector<ProgramRequest>& requests,
                                         const BuildSettings& settings);

/// Empty if there is no cache.
std::filesystem::path cache_directory_of(const BuildSettings& settings);

}  // namespace pinion::runtime
