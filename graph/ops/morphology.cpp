#include <algorithm>

#include "ops/support/window.hpp"

namespace pinion {
namespace {

using namespace ops;

Window window_of(const Call& call, const Field& x, const Field& mask, Border border) {
  call.expect_real();
  call.expect_same_size(border);
  call.expect(mask.tensor().rank() == 0, "a scalar mask");
  return {call, x.grid(), mask.grid(), border};
}

Terms terms_of(const Field& x, const Window& window) {
  return {{x.grid(), x.tensor(), working(x.element())}, window.taps};
}

double identity_of(Op combine) { return ir::Reduction{combine}.identity(); }

/// The extreme over a whole box, one axis at a time.
Field box_extreme(const Call& call, Op combine, Field x, const Shape& sides, Border border) {
  for (std::size_t axis = sides.rank(); axis-- > 0;) {
    const Window line(call, x.grid(),
                      with_extent(std::vector<std::int64_t>(sides.rank(), 1), axis, sides[axis]), border);
    x = fold(call, combine, terms_of(x, line),
             [&](Point& point, const Values& at, const Values& k) { return line.read(point, x, at, k); });
  }
  return x;
}

bool is_full(const Field& mask) {
  const ir::Node& node = ir::node_of(mask);
  return node.kind == ir::Kind::Constant && std::ranges::count(node.data->to_vector<double>(), 0) == 0;
}

Field local_extreme(std::string_view name, Op combine, const Field& x, const Operand& cells, Border border,
                    Location at) {
  const Call call(name, {x, cells}, at);
  const Field mask = call.field(1);
  const Window window = window_of(call, x, mask, border);
  if (is_full(mask)) return converted(box_extreme(call, combine, x, window.taps, border), x.element());
  const auto masked = [&](Point& point, const Values& own, const Values& k) {
    return pick(unequal(point.element(mask, k), 0), window.read(point, x, own, k), identity_of(combine));
  };
  return converted(fold(call, combine, terms_of(x, window), masked), x.element());
}

Field local_position(std::string_view name, Op combine, const Field& x, const Operand& cells, Location at) {
  const Call call(name, {x, cells}, at);
  const Field mask = call.field(1);
  const Window window = window_of(call, x, mask, Border::Zero);
  const Shape grid = x.grid();
  const FieldType type{grid, concatenate(x.tensor(), {grid.rank()}), real_valued(x.element())};
  call.expect_sound(type);
  const auto if_counted = [&](Point& point, const Values& own, const Values& k, Term term, double otherwise) {
    const Values under = window.under(point, own, k);
    for (std::size_t axis = 0; axis < grid.rank(); ++axis)
      term = pick(point.is_inside(under[axis], grid[axis]), term, otherwise);
    return pick(unequal(point.element(mask, k), 0), term, otherwise);
  };
  const Terms terms = terms_of(x, window);
  const Field best = fold(call, combine, terms, [&](Point& point, const Values& own, const Values& k) {
    return if_counted(point, own, k, window.read(point, x, own, k), identity_of(combine));
  });
  const Field tap =
      fold(call, Op::Min, terms.of(Element::Int32), [&](Point& point, const Values& own, const Values& k) {
        const Term term = window.read(point, x, own, k);
        const Term number = point.number_of(point.position(window.taps, k));
        const Term if_best =
            pick(equal(term, point.element(best, own)), number, pick(unequal(term, term), number, INT32_MAX));
        return if_counted(point, own, k, if_best, INT32_MAX);
      });
  return call.compute(type, [&](Point& point) {
    const Term number = point.element(tap, part(point.all, 0, point.all.size() - 1));
    Values offsets =
        point.indices_at(window.taps, point.to_index(number.value, {0, window.taps.count() - 1}));
    for (std::size_t axis = 0; axis < grid.rank(); ++axis)
      offsets[axis] = point.number_of(point.offset(offsets[axis], -window.origin[axis])).value;
    return pick(equal(number, INT32_MAX), 0, point.term(point.choose(point.tensor.back(), offsets)));
  });
}

}  // namespace

Field local_max(const Field& x, const Operand& mask, Border border, Location at) {
  return local_extreme("local_max", Op::Max, x, mask, border, at);
}

Field local_min(const Field& x, const Operand& mask, Border border, Location at) {
  return local_extreme("local_min", Op::Min, x, mask, border, at);
}

Field local_max_position(const Field& x, const Operand& mask, Location at) {
  return local_position("local_max_position", Op::Max, x, mask, at);
}

Field local_min_position(const Field& x, const Operand& mask, Location at) {
  return local_position("local_min_position", Op::Min, x, mask, at);
}

Field non_maximum_suppression(const Field& x, Location at) {
  const Call call("non_maximum_suppression", {x}, at);
  call.expect_real();
  call.expect(x.grid().rank() > 0, "a field with at least one grid axis");
  const Shape sides = std::vector<std::int64_t>(x.grid().rank(), 3);
  return where(x >= box_extreme(call, Op::Max, x, sides, Border::Clamp), x, 0);
}

Field oriented_non_maximum_suppression(const Field& x, const Field& angle, Location at) {
  const Call call("oriented_non_maximum_suppression", {x, angle}, at);
  call.expect_real();
  call.expect(x.grid().rank() == 2 && angle.tensor().rank() == 0 && call.common_type().grid == x.grid(),
              "a 2-D field and a scalar field of angles");
  const Field y = converted(x, real_valued(x.element()));
  const Field offsets = 1.3 * vector_field({sin(angle), cos(angle)});
  return where(y > warp(y, offsets) && y > warp(y, -offsets), x, 0);
}

}  // namespace pinion
