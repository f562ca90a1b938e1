#pragma once

#include <string>
#include <vector>

#include "lowering/source.hpp"
#include "record/kernel.hpp"

namespace pinion::kernels {

/// The OpenCL type, such as `float4`. Indices are `idx`, which each kernel defines.
std::string type_name(ir::Scalar type, int lanes = 1);
/// The same for numbers in global memory.
std::string stored_name(Element element, int lanes = 1);
/// Exact under any locale.
std::string literal_text(ir::Scalar type, double number);
/// One lane of a vector.
std::string lane_of(const std::string& vector, int lane, int lanes);
/// The vector that holds these.
std::string vector_of(ir::Scalar type, const std::vector<std::string>& numbers);

/// `Register::offset` of a position that is known only when the kernel runs.
std::string offset_text(const Register& reg, const std::string& position);

// Each of these is for the `lanes` numbers at `pointer`. `aligned`: it points to a multiple of their size.

/// In local memory, to read or assign.
std::string local_text(ir::Scalar type, int lanes, const std::string& pointer, bool aligned);
/// From global memory, widened to the type in which they are computed with.
std::string read_text(Element element, int lanes, const std::string& pointer, bool aligned);
/// The statement that does the reverse.
std::string write_text(Element element, int lanes, const std::string& pointer, bool aligned,
                       const std::string& value);

/// The same for a stencil's state that is one number.
std::string read_uniform_state(const Kernel& kernel, const Store& store);
std::string write_uniform_state(const Kernel& kernel, const Store& store, const std::string& value);

/// Defines `PREFETCH(pointer)`.
void define_prefetch(Source& source);

/// Defines the types that the texts above name, for vectors of `lanes`.
void declare_types(Source& source, const Kernel& kernel, const char* index_type, int lanes);

}  // namespace pinion::kernels
