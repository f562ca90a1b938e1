#pragma once

#include "lowering/source.hpp"
#include "record/kernel.hpp"

namespace pinion::kernels {

/// Prints a scheduled kernel and works out its geometry.
Record lower(Kernel kernel);

// Each writes the statements of the kernel's function.
Geometry lower_map(Source& source, const Kernel& kernel);
Geometry lower_tree(Source& source, const Kernel& kernel);
Geometry lower_scan(Source& source, const Kernel& kernel);
Geometry lower_scatter(Source& source, const Kernel& kernel);
Geometry lower_tile(Source& source, const Kernel& kernel);
Geometry lower_stream(Source& source, const Kernel& kernel);
Geometry lower_strip(Source& source, const Kernel& kernel);

}  // namespace pinion::kernels
