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
  std::vector<ir::Range> offsets;
  std::vector<std::int64_t> slopes;
  for (const ir::Instruction& instruction : kernel.body.code) {
    const auto& [op, type, args, data] = instruction;
    ir::Range offset = ir::range_of(instruction, axes, offsets);
    std::int64_t slope = ir::is_axis(instruction, axis) ? 1 : 0;
    for (std::size_t k = 0; k < args.size() && type == ir::Scalar::Index; ++k) {
      if (slopes[args[k]] == 0) continue;
      const std::int64_t factor = op == Op::Fold ? 1 : op == Op::Affine ? data[k] : no_slope;
      const bool follows = slope == 0 && slopes[args[k]] > 0 && factor > 0 && factor <= steepest / slopes[args[k]];
      slope = follows ? factor * slopes[args[k]] : no_slope;
    }
    if ((op == Op::Fold || op == Op::Inside) && slopes[args[0]] > 0) {
      offset = offsets[args[0]];
      interior = {std::max(interior.low, -divide_down(offset.low, slopes[args[0]])),
                  std::min(interior.high, divide_down(data[0] - 1 - offset.high, slopes[args[0]]))};
    }
    offsets.push_back(offset);
    slopes.push_back(slope);
  }
  return interior.low <= interior.high ? std::optional(interior) : std::nullopt;
}

}  // namespace pinion::kernels
