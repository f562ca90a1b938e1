#pragma once

#include "compilation.hpp"

namespace pinion::compiler {

/// Appends the launch of `kernel`, or for a tree reduction one for each level of its blocks.
void add_launches(Compilation& compilation, plan::Section& launches, kernels::Kernel kernel,
                  plan::Launch launch);

}  // namespace pinion::compiler
