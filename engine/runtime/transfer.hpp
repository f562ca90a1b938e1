#pragma once

#include "opencl.hpp"
#include "pinion/array.hpp"

namespace pinion::runtime {

// These convert between an array's layout and a register's, and return when the copy is done.

void copy_to_device(const cl::CommandQueue& queue, const cl::Buffer& buffer, const Array& array);
Array copy_from_device(const cl::CommandQueue& queue, const cl::Buffer& buffer, const FieldType& type);

}  // namespace pinion::runtime
