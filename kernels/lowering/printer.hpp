#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/ranges.hpp"
#include "lowering/source.hpp"
#include "record/kernel.hpp"

namespace pinion::kernels {

/// How a value runs across the lanes of a vector.
enum class Form : std::uint8_t {
  Uniform,      ///< The same in each; the text is a scalar.
  Ramp,         ///< An index that rises by one a lane; the text is that of lane 0.
  AlignedRamp,  ///< A ramp that starts at a multiple of the width.
  Vector,
};

/// The form of a value that runs across `lanes` as `form` says. With one lane, every value is a scalar.
inline Form across_lanes(Form form, int lanes) { return lanes == 1 ? Form::Uniform : form; }

/// A printed value: a name or a literal.
struct Code {
  std::string text;
  Form form = Form::Uniform;

  bool is_ramp() const { return form == Form::Ramp || form == Form::AlignedRamp; }
};

/// The OpenCL type, such as `float4`. Indices are `idx`, which each kernel defines.
std::string type_name(ir::Scalar type, int lanes = 1);
/// Exact under any locale.
std::string literal_text(ir::Scalar type, double number);
/// One lane of a vector.
std::string lane_of(const std::string& vector, int lane, int lanes);
/// The `lanes` numbers at `pointer`, to read or assign. `aligned`: it points to a multiple of the vector's
/// size.
std::string memory_text(const char* space, ir::Scalar type, int lanes, const std::string& pointer,
                        bool aligned);
/// Defines the types that the texts above name, for vectors of `lanes`.
void declare_types(Source& source, const Kernel& kernel, const char* index_type, int lanes);

/// The one place where instructions become OpenCL C. Border logic that the axes' ranges rule out is left out.
class Printer {
 public:
  Printer(Source& source, const Kernel& kernel, const std::vector<ir::Range>& axes);

  /// Prints any instruction of the body but Axis and Carried. A Neighbour must be of a uniform value.
  Code print(ir::Value value, const std::vector<Code>& args);

  /// Select, or any later op, with a result of `type` and arguments of `operand`.
  Code arithmetic(ir::Op op, ir::Scalar type, ir::Scalar operand, const std::vector<Code>& args);
  /// Brings an index that lies in `range` into [0, extent).
  Code fold(const Code& index, ir::Range range, std::int64_t extent, Border border);
  Code inside(const Code& index, ir::Range range, std::int64_t extent);
  /// The numbers at `offset` in the input register `input`.
  Code load(std::uint32_t input, const Code& offset);
  /// `index + by`.
  Code offset(const Code& index, const std::string& by);

  /// The text of a number or an index as a whole vector.
  std::string widened(const Code& code, ir::Scalar type) const;

 private:
  Code define(ir::Scalar type, Form form, const std::string& value);
  Code affine(const std::vector<Code>& terms, const std::vector<std::int64_t>& data);
  Code load_at(std::uint32_t input, const std::vector<Code>& indices);
  std::string mask_for(const std::string& condition, ir::Scalar type, int lanes) const;
  std::string inexact_call(ir::Op op, ir::Scalar type, int lanes, std::vector<std::string> args) const;
  int lanes_of(Form form) const { return form == Form::Vector ? lanes_ : 1; }

  Source& source_;
  const Kernel& kernel_;
  int lanes_;
  std::vector<ir::Range> ranges_;
};

}  // namespace pinion::kernels
