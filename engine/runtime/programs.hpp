#pragma once

#include <vector>

#include "executor.hpp"
#include "opencl.hpp"

namespace pinion::runtime {

struct BuiltProgram {
  std::shared_ptr<const Tracked<cl::Program>> program;
  ProgramInfo info;
};

/// Builds each record's source, several at a time, unless a live machine has it already. Throws a BuildError
/// with the driver's log.
std::vector<BuiltProgram> build_programs(const cl::Context& context, const DeviceInfo& device,
                                         const std::vector<kernels::Record>& records,
                                         const BuildSettings& settings);

}  // namespace pinion::runtime
