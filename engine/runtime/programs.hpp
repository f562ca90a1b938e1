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

ProgramRequest request_for(const kernels::Record& record);

struct BuiltProgram {
  std::shared_ptr<const Tracked<cl::Program>> program;
  ProgramInfo info;
};

/// Builds each source, several at a time, unless a live machine has it already. Throws a BuildError
/// with the driver's log.
std::vector<BuiltProgram> build_programs(const cl::Context& context, const DeviceInfo& device,
                                         const std::vector<ProgramRequest>& requests,
                                         const BuildSettings& settings);

/// Builds one that is no part of a machine: it stays out of the cache, and no callback hears of it.
BuiltProgram build_aside(const cl::Context& context, const DeviceInfo& device, const ProgramRequest& request);
/// The same for several at a time. One that fails is null.
std::vector<std::shared_ptr<const BuiltProgram>> try_to_build_aside(
    const cl::Context& context, const DeviceInfo& device, const std::vector<ProgramRequest>& requests);
/// Puts a program that was built aside into the cache.
void keep_in_cache(const BuiltProgram& built, const DeviceInfo& device, const BuildSettings& settings);

}  // namespace pinion::runtime
