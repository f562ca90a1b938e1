#pragma once

#include "ir/dataflow.hpp"
#include "opencl.hpp"

namespace pinion::runtime {

// These convert between an array's layout and that of the node's register, and return when the copy is done.

void copy_to_device(const cl::CommandQueue& queue, const cl::Buffer& buffer, const ir::Node& node,
                    const Array& array);
Array copy_from_device(const cl::CommandQueue& queue, const cl::Buffer& buffer, const ir::Node& node);

}  // namespace pinion::runtime
