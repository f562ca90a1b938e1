#include <algorithm>

#include "ir/integers.hpp"
#include "ops/support/call.hpp"

namespace pinion {
namespace {

using namespace ops;

/// Ranges for all axes, within them.
struct Box {
  Box(const Call& call, const FieldType& type, const std::vector<Range>& ranges) {
    const Shape axes = type.axes();
    call.expect(ranges.size() <= axes.rank(), "at most one range for each axis",
                fmt::format("{} ranges", ranges.size()));
    for (std::size_t axis = 0; axis < axes.rank(); ++axis) {
      const Range range = axis < ranges.size() ? ranges[axis] : Range();
      const auto placed = [&](std::int64_t index) { return index < 0 ? index + axes[axis] : index; };
      const std::int64_t end = placed(range.end.value_or(axes[axis]));
      begins.push_back(placed(range.begin));
      call.expect(
          begins.back() >= 0 && begins.back() < end && end <= axes[axis] && range.step >= 1,
          "ranges within the field that are not empty and step forwards",
          fmt::format("{{{}, {}, {}}} for axis {}", range.begin, range.end.value_or(end), range.step, axis));
      steps.push_back(std::min(range.step, end - begins.back()));
      extents.push_back(divide_up(end - begins.back(), steps.back()));
    }
  }

  std::vector<std::int64_t> begins;
  std::vector<std::int64_t> steps;
  std::vector<std::int64_t> extents;
};

/// `value` itself, or a 0-D field of `element` that holds the number.
Field as_field(const Call& call, const Operand& value, Graph graph, Element element) {
  if (value.field) return *value.field;
  if (!is_complex(element)) return graph.full({{}, {}, element}, value.number);
  return call.compute({{}, {}, element}, [&](Point& point) { return point.read(value); });
}

}  // namespace

Field slice(const Field& x, const std::vector<Range>& ranges, Location at) {
  const Call call("slice", {x}, at);
  const Box box(call, x.type(), ranges);
  return call.rearrange(with_axes(x.type(), box.extents), [&](Point& point) {
    Values from = point.all;
    for (std::size_t axis = 0; axis < from.size(); ++axis)
      from[axis] = point.affine({{from[axis], box.steps[axis]}}, box.begins[axis]);
    return point.element(x, from);
  });
}

Field slice(const Field& x, Integer index, Location at) {
  const Call call("slice", {x}, at);
  const Shape grid = x.grid();
  call.expect(grid.rank() > 0 && index.value >= -grid[0] && index.value < grid[0],
              "an index within the first grid axis", fmt::format("index {}", index.value));
  return call.rearrange({part(grid, 1), x.tensor(), x.element()}, [&](Point& point) {
    return point.element(x, joined({point.index(modulo(index.value, grid[0]))}, point.all));
  });
}

Field slice(const Field& x, const Field& index, Location at) {
  const Call call("slice", {x, index}, at);
  call.expect(x.grid().rank() > 0 && index.type().axes().rank() == 0,
              "a field with at least one grid axis, and a 0-D scalar index");
  return gather(x, {index});
}

Field trim(const Field& x, const Shape& grid, Location at) {
  const Call call("trim", {x}, at);
  call.expect(std::ranges::equal(grid, x.grid(), std::less_equal()), "a grid no longer on any axis",
              to_string(grid));
  return call.rearrange({grid, x.tensor(), x.element()},
                        [&](Point& point) { return point.element(x, point.all); });
}

Field assign(const Field& x, const std::vector<Range>& ranges, const Operand& value, Location at) {
  const Call call("assign", {x, value}, at);
  const FieldType type = x.type();
  const Box box(call, type, ranges);
  const FieldType inner = with_axes(type, box.extents);
  const Operand& given = call.operands()[1];
  call.expect(is_complex(type.element) || !is_complex(common_element(call.operands())),
              "a real value for a real field");
  const Field number = as_field(call, given, ir::Access::owner(x), type.element);
  const bool is_whole = number.grid() == type.grid;
  const bool has_whole_tensor = number.tensor() == type.tensor;
  const Shape tensor = has_whole_tensor ? type.tensor : inner.tensor;
  const auto fits = [](std::int64_t own, std::int64_t extent) { return own == extent || own == 1; };
  call.expect(
      (is_whole || number.grid() == inner.grid || number.grid().rank() == 0) &&
          number.tensor().rank() <= tensor.rank() &&
          std::ranges::equal(number.tensor(), part(tensor, tensor.rank() - number.tensor().rank()), fits),
      fmt::format("a value that is 0-D, or lies on the whole grid or on the box {}",
                  to_string(Shape(box.extents))));
  const Field source = converted(number, type.element);
  return call.rearrange(type, [&](Point& point) {
    Values tests;
    Values within;
    for (std::size_t axis = 0; axis < point.all.size(); ++axis) {
      const Value from_begin = point.offset(point.all[axis], -box.begins[axis]);
      const Value index = point.quotient(from_begin, box.steps[axis]);
      tests.push_back(point.inside(index, box.extents[axis]));
      tests.push_back(point.inside(point.remainder(from_begin, box.steps[axis]), 1));
      within.push_back(point.fold(index, box.extents[axis], Border::Zero));
    }
    const std::size_t rank = type.grid.rank();
    const Term old = point.element(x, point.all);
    Term result =
        point.element(source, point.broadcast(source, is_whole ? point.grid : part(within, 0, rank),
                                              has_whole_tensor ? point.tensor : part(within, rank)));
    for (const Value test : tests) result = pick(point.term(test), result, old);
    return result;
  });
}

Field gather(const Field& x, const std::vector<Operand>& indices, Border border, Location at) {
  std::vector<Operand> operands = {x};
  operands.insert(operands.end(), indices.begin(), indices.end());
  const Call call("gather", operands, at);
  call.expect_same_size(border);
  const FieldType from = x.type();
  call.expect(!indices.empty() && indices.size() <= from.axes().rank(),
              "at least one index, and at most one for each axis");
  operands = call.operands();
  operands[0] = ir::Access::owner(x).full({});
  const Call among_indices("gather", operands, at);
  among_indices.expect_real();
  const FieldType own = among_indices.common_type();
  const std::size_t in_grid = std::min(indices.size(), from.grid.rank());
  const FieldType type{concatenate(own.grid, part(from.grid, in_grid)),
                       concatenate(own.tensor, part(from.tensor, indices.size() - in_grid)), from.element};
  call.expect_sound(type);
  return call.rearrange(type, [&](Point& point) {
    const Values grid = part(point.grid, 0, own.grid.rank());
    const Values tensor = part(point.tensor, 0, own.tensor.rank());
    Values source;
    for (const Operand& index : std::span(operands).subspan(1)) {
      const Field number = as_field(call, index, ir::Access::owner(x), Element::Int32);
      const std::int64_t extent = from.axes()[source.size()];
      source.push_back(point.index_from(number, point.broadcast(number, grid, tensor), extent, border));
    }
    return point.value(
        x, joined(joined(source, part(point.grid, grid.size())), part(point.tensor, tensor.size())), border);
  });
}

}  // namespace pinion
