#include "ir/ranges.hpp"

#include <algorithm>

namespace pinion::ir {

std::vector<Range> whole_axes(const Shape& extents) {
  std::vector<Range> ranges;
  for (const std::int64_t extent : extents) ranges.push_back({0, extent - 1});
  return ranges;
}

Range range_of(const Instruction& instruction, std::span<const Range> axes, std::span<const Range> earlier) {
  const auto& data = instruction.data;
  switch (instruction.op) {
    case Op::Axis: return axes[data[0]];
    case Op::Fold: {
      const Range unfolded = earlier[instruction.args[0]];
      return unfolded.within(data[0]) ? unfolded : Range{0, data[0] - 1};
    }
    case Op::Affine: {
      Range sum{data.back(), data.back()};
      for (std::size_t term = 0; term < instruction.args.size(); ++term) {
        const Range range = earlier[instruction.args[term]];
        sum.low += std::min(data[term] * range.low, data[term] * range.high);
        sum.high += std::max(data[term] * range.low, data[term] * range.high);
      }
      return sum;
    }
    default: return {};
  }
}

std::vector<Range> index_ranges(const Expression& expression, std::span<const Range> axes) {
  std::vector<Range> ranges;
  ranges.reserve(expression.code.size());
  for (const Instruction& instruction : expression.code)
    ranges.push_back(range_of(instruction, axes, ranges));
  return ranges;
}

}  // namespace pinion::ir
