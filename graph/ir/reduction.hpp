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
  /// Running sums along one of the node's own axes, with no extra ones. See `scan`.
  Scan,
  /// Integers, which combine to the same in any order. A term has two results: the position that takes it,
  /// and its value; it is dropped if there is no such position. The node is 1-D and starts at 0. With a
  /// tensor of 2 it holds the low and the high word of a 64-bit sum.
  Scatter,
};

/// Extra iteration axes whose terms are combined: total = combine(results..., total).
struct Reduction {
  Op combine = Op::Add;  ///< Add, Min or Max; a serial one may be Fma, of two results.
  Order order = Order::Serial;
  Shape extents;
  std::uint32_t axis = 0;    ///< Scan: the axis that it runs along.
  std::int64_t segment = 0;  ///< Scan: it starts again after this many terms.

  /// The total of no terms. Adding -0 changes nothing, not even the sign of a zero.
  double identity() const {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (combine == Op::Min) return infinity;
    return combine == Op::Max ? -infinity : -0.0;
  }

  bool operator==(const Reduction&) const = default;
};

inline bool has_order(const std::optional<Reduction>& reduction, Order order) {
  return reduction && reduction->order == order;
}
inline bool is_tree(const std::optional<Reduction>& reduction) { return has_order(reduction, Order::Tree); }

/// How many results make one term or one value.
inline std::size_t results_per_value(const std::optional<Reduction>& reduction) {
  return reduction && (reduction->combine == Op::Fma || reduction->order == Order::Scatter) ? 2 : 1;
}

/// The scan order. Terms are summed serially within runs, and each result is that partial sum plus the total
/// of the runs before. That total is compensated, so the error does not grow with the length.
namespace scan {

inline constexpr std::int64_t run = 16;

/// Adds a run's `sum` to `total`, by Kahan's rule. `apply(op, {values})` does the arithmetic.
template <class Number, class Apply>
void add_run(const Number& sum, Number& total, Number& excess, const Number& zero, Apply apply) {
  const Number corrected = apply(Op::Subtract, {sum, excess});
  const Number next = apply(Op::Add, {total, corrected});
  const Number rounding = apply(Op::Subtract, {apply(Op::Subtract, {next, total}), corrected});
  const Number is_finite = apply(Op::Equal, {apply(Op::Subtract, {next, next}), zero});
  excess = apply(Op::Select, {is_finite, rounding, zero});
  total = next;
}

}  // namespace scan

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
