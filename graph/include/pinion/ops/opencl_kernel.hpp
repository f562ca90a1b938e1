#pragma once

#include <string>
#include <vector>

#include "pinion/field.hpp"

namespace pinion {

/// One way to compute a user's kernel. Its arguments are a global pointer for each input, then each output.
/// Each tensor element is a plane of its own, row-major and unpadded.
struct KernelVariant {
  std::string function;  ///< The kernel's name in `source`.
  std::string source;    ///< OpenCL C 1.2.
  /// One to three axes, slowest first: the last is `get_global_id(0)`.
  Shape work_items;
  /// It must divide `work_items`. Without one the driver chooses.
  Shape group;
  /// Outputs start as zeros, unless the kernel promises to write all of them.
  bool writes_everything = false;
};

/// Runs OpenCL C of the user's own, and returns a field for each of `outputs`. Variants must give the same
/// results: each is timed once on each device, and the fastest is used.
std::vector<Field> opencl_kernel(const std::vector<Field>& inputs, const std::vector<FieldType>& outputs,
                                 const std::vector<KernelVariant>& variants, Location at = Location());

}  // namespace pinion
