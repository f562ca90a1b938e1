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

/// Adds all that came before to running sums that start again in each segment. Starting each segment's scan
/// from that total would save a pass, but would round every term of its first run at the total's size.
Field joined_segments(const Call& call, const Field& local, std::size_t axis) {
  const FieldType type = local.type();
  const Shape segments = with_extent(type.axes(), axis, divide_up(type.axes()[axis], segment_length));
  const Field previous = call.compute(with_axes(type, segments), [&](Point& point) {
    Values at = point.all;
    at[axis] = point.affine({{at[axis], segment_length}}, -1);
    return point.value(local, at, Border::Zero);
  });
  const Field starts = cumsum(previous, static_cast<int>(axis));
  return call.compute(type, [&](Point& point) {
    Values segment = point.all;
    segment[axis] = point.quotient(point.all[axis], segment_length);
    return point.element(starts, segment) + point.read(local);
  });
}

}  // namespace

Field cumsum(const Field& x, int axis, Location at) {
  const Call call("cumsum", {x}, at);
  const std::size_t along = axis_of(call, x.type(), axis);
  const std::int64_t length = x.type().axes()[along];
  const FieldType type{x.grid(), x.tensor(), sum_element(x.element(), length)};
  if (along >= type.grid.rank() && ir::is_small_tensor(ir::stored_type(type)))
    return along_small_tensor(call, type, x, along);

  const bool is_cut = length > 4 * segment_length && type.count() / length < fewest_lines;
  const ir::Reduction scan{Op::Add,
                           ir::Order::Scan,
                           {},
                           static_cast<std::uint32_t>(along),
                           is_cut ? segment_length : round_up(length, ir::scan::run)};
  const Field sums = call.reduce(type, scan, [&](Point& point) { return std::vector{point.read(x)}; });
  return is_cut ? joined_segments(call, sums, along) : sums;
}

}  // namespace pinion
