#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "ir/expression.hpp"
#include "ir/integers.hpp"

namespace pinion::ir {

/// The order of a reduction decides its bits, so it is part of the graph and the same on every device.
/// Checkpoints hold these values: append only.
enum class Order : std::uint8_t {
  Serial,  ///< One term after another, row-major.
  Tree,    ///< See `tree`.
};

/// Extra iteration axes whose terms are combined: total = combine(results..., total).
struct Reduction {
  Op combine = Op::Add;  ///< Add, Min or Max; a serial one may be Fma, of two results.
  Order order = Order::Serial;
  Shape extents;

  /// The total of no terms. Adding -0 changes nothing, not even the sign of a zero.
  double identity() const {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (combine == Op::Min) return infinity;
    return combine == Op::Max ? -infinity : -0.0;
  }

  bool operator==(const Reduction&) const = default;
};

inline bool is_tree(const std::optional<Reduction>& reduction) {
  return reduction && reduction->order == Order::Tree;
}

/// The tree order. Rows are padded with the identity to a multiple of `row_multiple`, and the terms, laid end
/// to end, are cut into blocks. Within a block, lane l takes terms l, l + lanes, l + 2 lanes... serially;
/// then the upper half of the lanes is combined into the lower until one is left. The blocks' totals are
/// reduced in the same way. The error grows with the logarithm of the count.
namespace tree {

inline constexpr std::int64_t row_multiple = 16;
inline constexpr std::int64_t lanes = 1024;
inline constexpr std::int64_t terms_per_lane = 16;
inline constexpr std::int64_t block = lanes * terms_per_lane;

inline std::int64_t padded_row(const Shape& extents) {
  return round_up(extents.extents().back(), row_multiple);
}
inline std::int64_t padded_count(const Shape& extents) {
  return extents.count() / extents.extents().back() * padded_row(extents);
}
inline std::int64_t block_count(const Shape& extents) { return divide_up(padded_count(extents), block); }

}  // namespace tree
}  // namespace pinion::ir
