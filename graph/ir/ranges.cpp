#include "ir/ranges.hpp"

#include <algorithm>
#include <cmath>

#include "ir/integers.hpp"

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
    case Op::Quotient: {
      const Range dividend = earlier[instruction.args[0]];
      return {divide_down(dividend.low, data[0]), divide_down(dividend.high, data[0])};
    }
    case Op::ToIndex: return {data[0], data[1]};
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

double affine_bound(const Instruction& affine, std::span<const Range> earlier) {
  const auto size = [](std::int64_t number) { return std::abs(static_cast<double>(number)); };
  double bound = size(affine.data.back());
  for (std::size_t term = 0; term < affine.args.size(); ++term) {
    const Range range = earlier[affine.args[term]];
    bound += size(affine.data[term]) * std::max({size(range.low), size(range.high), 1.0});
  }
  return bound;
}

std::vector<Range> index_ranges(const Expression& expression, std::span<const Range> axes) {
  std::vector<Range> ranges;
  ranges.reserve(expression.code.size());
  for (const Instruction& instruction : expression.code)
    ranges.push_back(range_of(instruction, axes, ranges));
  return ranges;
}

}  // namespace pinion::ir
