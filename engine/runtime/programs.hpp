#pragma once

#include <vector>

#include "executor.hpp"
#include "opencl.hpp"

namespace pinion::runtime {

struct BuiltProgram {
  Tracked<cl::Program> program;
  ProgramInfo info;
};

/// Builds each record's source, several at a time. Throws a BuildError with the driver's log.
std::vector<BuiltProgram> build_programs(const cl::Context& context, const DeviceInfo& device,
                                         const std::vector<kernels::Record>& records,
                                         const BuildSettings& settings);

}  // namespace pinion::runtime
