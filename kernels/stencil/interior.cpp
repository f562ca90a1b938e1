#include "stencil/interior.hpp"

#include <algorithm>
#include <utility>

namespace pinion::kernels {

using ir::Op;

std::optional<ir::Range> interior_of(const Kernel& kernel, std::size_t axis) {
  // An index that follows the axis is its position plus an offset, as long as no fold acts.
  enum class Motion : std::uint8_t { Still, Follows, Other };
  std::vector<ir::Range> axes = ir::whole_axes(kernel.extents());
  ir::Range interior = std::exchange(axes[axis], {});
  std::vector<ir::Range> offsets;
  std::vector<Motion> motions;
  for (const ir::Instruction& instruction : kernel.body.code) {
    const auto& [op, type, args, data] = instruction;
    ir::Range offset = ir::range_of(instruction, axes, offsets);
    Motion motion = op == Op::Axis && std::cmp_equal(data[0], axis) ? Motion::Follows : Motion::Still;
    for (std::size_t k = 0; k < args.size() && type == ir::Scalar::Index; ++k) {
      if (motions[args[k]] == Motion::Still) continue;
      motion = motion == Motion::Still && (op == Op::Fold || data[k] == 1) ? motions[args[k]] : Motion::Other;
    }
    if ((op == Op::Fold || op == Op::Inside) && motions[args[0]] == Motion::Follows) {
      offset = offsets[args[0]];
      interior = {std::max(interior.low, -offset.low), std::min(interior.high, data[0] - 1 - offset.high)};
    }
    offsets.push_back(offset);
    motions.push_back(motion);
  }
  return interior.low <= interior.high ? std::optional(interior) : std::nullopt;
}

}  // namespace pinion::kernels
