#include "stencil/interior.hpp"

#include <algorithm>
#include <utility>

namespace pinion::kernels {

using ir::Op;

std::optional<ir::Range> interior_of(const Kernel& kernel, std::size_t axis) {
  // An index that follows the axis is its position times a slope plus an offset, as long as no fold acts.
  constexpr std::int64_t no_slope = -1;
  constexpr std::int64_t steepest = 1 << 10;
  std::vector<ir::Range> axes = ir::whole_axes(kernel.extents());
  ir::Range interior = std::exchange(axes[axis], {});
  const std::int64_t last = interior.high;
  const auto narrow_to = [&](ir::Range range) {
    interior = {std::max(interior.low, range.low), std::min(interior.high, range.high)};
  };
  std::vector<ir::Range> offsets;
  std::vector<std::int64_t> slopes;
  for (const ir::Instruction& instruction : kernel.body.code) {
    const auto& [op, type, args, data] = instruction;
    ir::Range offset = ir::range_of(instruction, axes, offsets);
    std::int64_t slope = ir::is_axis(instruction, axis) ? 1 : 0;
    for (std::size_t k = 0; k < args.size() && type == ir::Scalar::Index; ++k) {
      if (slopes[args[k]] == 0) continue;
      const std::int64_t factor = op == Op::Fold ? 1 : op == Op::Affine ? data[k] : no_slope;
      const bool follows =
          slope == 0 && slopes[args[k]] > 0 && factor > 0 && factor <= steepest / slopes[args[k]];
      slope = follows ? factor * slopes[args[k]] : no_slope;
    }
    if ((op == Op::Fold || op == Op::Inside) && slopes[args[0]] > 0) {
      const ir::Range moved = offsets[args[0]];
      const ir::Range within{std::max<std::int64_t>(0, -divide_down(moved.low, slopes[args[0]])),
                             std::min(last, divide_down(data[0] - 1 - moved.high, slopes[args[0]]))};
      if (2 * (within.high - within.low + 1) > last) {
        narrow_to(within);
        offset = moved;
      } else {
        // A test for a short stretch does nothing beside it. A fold to one, such as a remainder, acts
        // everywhere.
        slope = no_slope;
        if (op == Op::Inside && within.low <= within.high)
          narrow_to(within.low > last - within.high ? ir::Range{0, within.low - 1}
                                                    : ir::Range{within.high + 1, last});
      }
    }
    offsets.push_back(offset);
    slopes.push_back(slope);
  }
  return interior.low <= interior.high ? std::optional(interior) : std::nullopt;
}

}  // namespace pinion::kernels
