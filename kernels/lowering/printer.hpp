#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/ranges.hpp"
#include "lowering/code.hpp"
#include "lowering/types.hpp"

namespace pinion::kernels {

/// Whether a vector of indices that a border rule or a division may break up is mostly left whole. If so, its
/// loads test for that, and gather only otherwise.
enum class Runs : std::uint8_t { Broken, MostlyWhole };

/// The one place where instructions become OpenCL C. Border logic that the axes' ranges rule out is left out.
class Printer {
 public:
  Printer(Source& source, const Kernel& kernel, const std::vector<ir::Range>& axes, Runs runs = Runs::Broken);

  /// Prints any instruction of the body but Axis and Carried. A Neighbour must be of a uniform value.
  Code print(ir::Value value, const std::vector<Code>& args);

  /// Arithmetic with a result of `type` and arguments of `operand`.
  Code arithmetic(ir::Op op, ir::Scalar type, ir::Scalar operand, const std::vector<Code>& args);
  /// Brings an index that lies in `range` into [0, extent).
  Code fold(const Code& index, ir::Range range, std::int64_t extent, Border border);
  Code inside(const Code& index, ir::Range range, std::int64_t extent);
  /// The sum of `terms` times `data`, which ends with an offset.
  Code affine(const std::vector<Code>& terms, const std::vector<std::int64_t>& data);
  /// `index + by`.
  Code offset(const Code& index, const std::string& by) { return affine({index, {by}}, {1, 1, 0}); }
  /// The numbers at `offset` in the input register `input`.
  Code load(std::uint32_t input, const Code& offset);

  /// The text of a number or an index as a whole vector.
  std::string widened(const Code& code, ir::Scalar type) const;

 private:
  Code define(ir::Scalar type, Form form, const std::string& value);
  int lanes_of(Form form) const { return form == Form::Vector ? lanes_ : 1; }

  Code fold_each(const Code& index, ir::Range range, std::int64_t extent, Border border);
  /// The pattern that `index` folds to while its lanes stay together, and the test for that.
  std::pair<Code, std::string> fold_together(const Code& index, ir::Range range, std::int64_t extent,
                                             Border border);
  Code quotient(const Code& index, ir::Range range, std::int64_t divisor);
  Code to_index(const Code& number, ir::Range range);

  std::string read_lanes(std::uint32_t input, const Code& offset) const;

  std::string real_text(ir::Op op, ir::Scalar type, int lanes, const std::vector<std::string>& x);
  std::string integer_text(ir::Op op, int lanes, const std::vector<std::string>& x);
  std::string inexact_call(ir::Op op, ir::Scalar type, int lanes, std::vector<std::string> args) const;

  Source& source_;
  const Kernel& kernel_;
  int lanes_;
  Runs runs_;
  std::vector<ir::Range> ranges_;
};

/// The form of a result of these.
Form joint_form(const std::vector<Code>& args);
/// Comparing vectors gives integers as wide as the operands; ours are always 32 bits.
std::string as_bool(const std::string& comparison, int lanes);

}  // namespace pinion::kernels
