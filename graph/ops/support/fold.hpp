#pragma once

#include <functional>
#include <vector>

#include "ops/support/call.hpp"

namespace pinion::ops {

/// Where a reduction's terms lie in memory, which decides the order that suits a device.
enum class Spacing : std::uint8_t {
  Window,      ///< Near the result's own point. They are taken one after another.
  Apart,       ///< Neighbouring results have neighbouring terms.
  Contiguous,  ///< The last reduced axis is the fastest.
  WholeGrid,
};

/// The terms behind each number of a result.
struct Terms {
  FieldType result;  ///< Of a working element.
  Shape extents;
  Spacing spacing = Spacing::Window;

  Terms of(Element element) const { return {{result.grid, result.tensor, element}, extents, spacing}; }
};

/// The term at the reduced indices `k`, for the result at `at`.
using TermAt = std::function<Term(Point&, const Values& at, const Values& k)>;
using FactorsAt = std::function<std::vector<Term>(Point&, const Values& at, const Values& k)>;

/// Adds terms, or takes the least or greatest. The order depends on the shapes alone. Outside a window, no
/// serial run is long enough for a sum to drift.
Field fold(const Call& call, Op combine, const Terms& terms, const TermAt& term);
/// Adds the products of pairs of factors.
Field fold_products(const Call& call, const Terms& terms, const FactorsAt& factors);

/// A choice among the axes of a field.
class Along {
 public:
  /// Takes `usual` if `axes` is left at its default.
  Along(const Call& call, const FieldType& type, const Axes& axes, const Shape& usual);

  static Along chosen(const Call& call, const Field& x, const Axes& axes);
  static Along grid(const Call& call, const Field& x);
  static Along tensor(const Call& call, const Field& x);

  bool has(std::size_t axis) const { return chosen_[axis]; }
  /// In rising order.
  std::vector<std::size_t> numbers() const;
  /// The terms along these axes, for a result that has the others.
  Terms terms(Element element) const;
  /// Indices for all axes, from those of `terms`.
  Values merged(const Values& at, const Values& k) const;
  /// The reverse: the indices along the other axes.
  Values others(const Values& all) const;
  /// The elements of `x`, as the terms of `terms`.
  TermAt elements(const Field& x) const;

 private:
  FieldType type_;
  std::vector<bool> chosen_;
  /// The chosen axes as they lie in device memory, slowest first.
  std::vector<std::size_t> in_memory_;
};

/// The numbers from `begin` up to `end`.
inline Shape axes_from(std::size_t begin, std::size_t end) {
  return per_axis(end - begin, [&](std::size_t k) { return static_cast<std::int64_t>(begin + k); });
}

/// An axis of `type`, from a user's number for it.
std::size_t axis_of(const Call& call, const FieldType& type, std::int64_t number);

/// The median of the terms, in their element type if their count is odd.
Field median_of(const Call& call, const Terms& terms, const TermAt& term);

}  // namespace pinion::ops
