#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/expression.hpp"

namespace pinion::ir {

/// The values that an index can take, both ends included.
struct Range {
  std::int64_t low = 0;
  std::int64_t high = 0;

  bool within(std::int64_t extent) const { return low >= 0 && high < extent; }
  bool outside(std::int64_t extent) const { return high < 0 || low >= extent; }
  bool operator==(const Range&) const = default;
};

std::vector<Range> whole_axes(const Shape& extents);

/// The range of an index instruction, from those of the axes and of the earlier values.
Range range_of(const Instruction& instruction, std::span<const Range> axes, std::span<const Range> earlier);

/// The largest size that any partial sum of an Affine can have.
double affine_bound(const Instruction& affine, std::span<const Range> earlier);

/// One range for each value; only those of indices mean anything.
std::vector<Range> index_ranges(const Expression& expression, std::span<const Range> axes);

}  // namespace pinion::ir
