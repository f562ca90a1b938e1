#include "ir/limits.hpp"
#include "ops/support/fold.hpp"

namespace pinion {
namespace {

using namespace ops;

/// With fewer lines than this, long ones are cut into segments, so that a GPU has enough to do.
constexpr std::int64_t fewest_lines = 1024;
constexpr std::int64_t segment_length = 4096;

/// A small tensor is computed whole at each point, where equal partial sums are shared.
Field along_small_tensor(const Call& call, const FieldType& type, const Field& x, std::size_t axis) {
  return call.compute(type, [&](Point& point) {
    Values at = point.all;
    Values sums;
    for (std::int64_t k = 0; k < type.axes()[axis]; ++k) {
      at[axis] = point.index(k);
      sums.push_back((k == 0 ? point.value(x, at) : point.term(sums.back()) + point.value(x, at)).value);
    }
    return point.term(point.choose(point.all[axis], sums));
  });
}

/// The sum of all before each segment. The segments' axis takes the place of `axis`.
Field segment_starts(const Call& call, const FieldType& type, const Field& x, std::size_t axis) {
  const std::int64_t length = type.axes()[axis];
  const Terms terms{with_axes(type, with_extent(type.axes(), axis, divide_up(length, segment_length))),
                    {segment_length},
                    Along(call, type, axis, {}).terms({}).spacing == Spacing::Apart ? Spacing::Apart : Spacing::Contiguous};
  const Field earlier = fold(call, Op::Add, terms, [&](Point& point, Values at, const Values& k) {
    at[axis] = point.affine({{at[axis], segment_length}, {k[0], 1}}, -segment_length);
    return point.value(x, at, Border::Zero);
  });
  return cumsum(earlier, static_cast<int>(axis));
}

}  // namespace

Field cumsum(const Field& x, int axis, Location at) {
  const Call call("cumsum", {x}, at);
  const std::size_t along = axis_of(call, x.type(), axis);
  const std::int64_t length = x.type().axes()[along];
  const FieldType type{x.grid(), x.tensor(), sum_element(x.element(), length)};
  if (along >= type.grid.rank() && ir::is_small_tensor(ir::stored_type(type)))
    return along_small_tensor(call, type, x, along);

  ir::Reduction scan{Op::Add, ir::Order::Scan, {}, static_cast<std::uint32_t>(along), round_up(length, ir::scan::run)};
  if (length <= 4 * segment_length || type.count() / length >= fewest_lines)
    return call.reduce(type, scan, [&](Point& point) { return std::vector{point.read(x)}; });
  scan.segment = segment_length;
  const Field starts = segment_starts(call, type, x, along);
  return call.reduce(type, scan, [&](Point& point) {
    Values segment = point.all;
    segment[along] = point.quotient(point.all[along], segment_length);
    const Term is_first = point.is_inside(point.remainder(point.all[along], segment_length), 1);
    return std::vector{pick(is_first, point.element(starts, segment) + point.read(x), point.read(x))};
  });
}

}  // namespace pinion
