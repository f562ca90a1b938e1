#include <algorithm>

#include "ops/support/fold.hpp"

namespace pinion {
namespace {

using namespace ops;

Shape shape_of(const std::vector<std::size_t>& axes) {
  return per_axis(axes.size(), [&](std::size_t k) { return static_cast<std::int64_t>(axes[k]); });
}

/// The index along each of `axes` of the first extreme, for each position along the others. It finds the
/// first axis's from the extremes over the rest, and then searches only there: one pass over `x`.
std::vector<Field> first_extreme(const Call& call, Op combine, const Field& x,
                                 const std::vector<std::size_t>& axes) {
  if (axes.empty()) return {};
  const Element element = working(x.element());
  const Along first(call, x.type(), axes[0], {});
  if (axes.size() == 1) {
    call.expect(x.type().axes()[axes[0]] <= INT32_MAX, "axes shorter than 2^31");
    const Field best = fold(call, combine, first.terms(element), first.elements(x));
    return {fold(call, Op::Min, first.terms(Element::Int32),
                 [&](Point& point, const Values& at, const Values& k) {
                   const Term term = point.element(x, first.merged(at, k));
                   const Term index = point.number_of(k[0]);
                   return pick(equal(term, point.element(best, at)), index,
                               pick(unequal(term, term), index, INT32_MAX));
                 })};
  }
  std::vector<std::size_t> later(axes.begin() + 1, axes.end());
  const Along rest(call, x.type(), {}, shape_of(later));
  const Field index =
      first_extreme(call, combine, fold(call, combine, rest.terms(element), rest.elements(x)), {axes[0]})[0];

  for (std::size_t& axis : later) --axis;
  const FieldType type = first.terms(x.element()).result;
  const Field there = call.rearrange(type, [&](Point& point) {
    const Term number = point.element(index, Along(call, type, {}, shape_of(later)).others(point.all));
    const Value chosen = point.to_index(number.value, {0, x.type().axes()[axes[0]] - 1});
    return point.element(x, first.merged(point.all, {chosen}));
  });
  std::vector<Field> indices = first_extreme(call, combine, there, later);
  indices.insert(indices.begin(), index);
  return indices;
}

Field flat_position(std::string_view name, Op combine, const Field& x, const Axes& axes, Location at) {
  const Call call(name, {x}, at);
  call.expect_real();
  const Along along = Along::chosen(call, x, axes);
  const Terms terms = along.terms(Element::Int32);
  call.expect(terms.extents.count() <= INT32_MAX, "fewer than 2^31 positions (max_position takes more)");
  const std::vector<std::size_t> numbers = along.numbers();
  const std::vector<Field> indices = first_extreme(call, combine, x, numbers);
  Field position = ir::Access::owner(x).full(terms.result);
  for (std::size_t k = 0; k < numbers.size(); ++k)
    position = position * x.type().axes()[numbers[k]] + indices[k];
  return position;
}

std::vector<Field> winner(const Call& call, const Field& x) {
  call.expect_real();
  return first_extreme(call, Op::Max, x, Along::grid(call, x).numbers());
}

}  // namespace

Field argmin(const Field& x, const Axes& axes, Location at) {
  return flat_position("argmin", Op::Min, x, axes, at);
}
Field argmax(const Field& x, const Axes& axes, Location at) {
  return flat_position("argmax", Op::Max, x, axes, at);
}

Field winner_take_all(const Field& x, Location at) {
  const Call call("winner_take_all", {x}, at);
  const std::vector<Field> indices = winner(call, x);
  return call.compute(x.type(), [&](Point& point) {
    Term wins = point.number(1);
    for (std::size_t axis = 0; axis < indices.size(); ++axis) {
      const Term own = point.term(point.grid[axis]).as(Scalar::Int32);
      wins = pick(equal(own, point.element(indices[axis], point.tensor)), wins, 0);
    }
    return wins;
  });
}

Field max_position(const Field& x, Location at) {
  const Call call("max_position", {x}, at);
  call.expect(x.grid().rank() > 0, "a field with at least one grid axis");
  std::vector<Field> indices = winner(call, x);
  for (Field& index : indices) index = reshape(index, {}, concatenate(x.tensor(), {1}));
  const Field coordinates = concat(indices, -1);
  call.expect_sound(coordinates.type());
  const bool is_exact = x.element() == Element::Float64 || std::ranges::max(x.grid()) <= 1 << 24;
  return is_exact ? cast(coordinates, real_valued(x.element())) : coordinates;
}

}  // namespace pinion
