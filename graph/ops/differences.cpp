#include "ops/support/call.hpp"

namespace pinion {
namespace {

using namespace ops;

Values moved(Point& point, Values at, std::size_t axis, std::int64_t by) {
  at[axis] = point.offset(at[axis], by);
  return at;
}

/// `term`, or 0 unless the neighbour `by` away along every axis lies inside.
Term unless_at_edge(Point& point, Term term, const Values& at, const Shape& grid, std::int64_t by) {
  for (std::size_t axis = 0; axis < grid.rank(); ++axis)
    term = pick(point.is_inside(point.offset(at[axis], by), grid[axis]), term, 0);
  return term;
}

/// A last tensor axis with `difference` along each grid axis.
Field gradient(const Call& call, const Field& x,
               const std::function<Term(Point&, const Values& at, std::size_t axis)>& difference) {
  const std::size_t rank = x.grid().rank();
  call.expect(rank > 0, "a field with at least one grid axis");
  const FieldType type{x.grid(), concatenate(x.tensor(), {rank}), real_valued(x.element())};
  call.expect_sound(type);
  return call.compute(type, [&](Point& point) {
    Values components;
    for (std::size_t axis = 0; axis < rank; ++axis)
      components.push_back(difference(point, part(point.all, 0, point.all.size() - 1), axis).value);
    return point.term(point.choose(point.tensor.back(), components));
  });
}

Field one_sided_gradient(const Call& call, const Field& x, std::int64_t side) {
  return gradient(call, x, [&](Point& point, const Values& at, std::size_t axis) {
    const Term own = point.value(x, at);
    const Term other = point.value(x, moved(point, at, axis, side), Border::Zero);
    return unless_at_edge(point, side > 0 ? other - own : own - other, at, x.grid(), side);
  });
}

}  // namespace

Field laplacian(const Field& x, Border border, Location at) {
  const Call call("laplacian", {x}, at);
  call.expect_same_size(border);
  const std::size_t rank = x.grid().rank();
  call.expect(rank > 0, "a field with at least one grid axis");
  return call.compute({x.grid(), x.tensor(), working(x.element())}, [&](Point& point) {
    const auto pair = [&](std::size_t axis) {
      const Term before = point.value(x, moved(point, point.all, axis, -1), border);
      return before + point.value(x, moved(point, point.all, axis, 1), border);
    };
    Term total = pair(0);
    for (std::size_t axis = 1; axis < rank; ++axis) total = total + pair(axis);
    return fused(point.number(-2 * static_cast<double>(rank)), point.read(x), total);
  });
}

Field forward_gradient(const Field& x, Location at) {
  return one_sided_gradient(Call("forward_gradient", {x}, at), x, 1);
}

Field backward_gradient(const Field& x, Location at) {
  return one_sided_gradient(Call("backward_gradient", {x}, at), x, -1);
}

Field central_gradient(const Field& x, Border border, Location at) {
  const Call call("central_gradient", {x}, at);
  call.expect_same_size(border);
  return gradient(call, x, [&](Point& point, const Values& own, std::size_t axis) {
    const Term after = point.value(x, moved(point, own, axis, 1), border);
    return (after - point.value(x, moved(point, own, axis, -1), border)) * 0.5;
  });
}

Field backward_divergence(const Field& x, Location at) {
  const Call call("backward_divergence", {x}, at);
  const Shape grid = x.grid();
  const Shape tensor = x.tensor();
  call.expect(grid.rank() > 0 && tensor.rank() > 0 && std::cmp_equal(tensor.extents().back(), grid.rank()),
              "vectors with a component for each grid axis");
  return call.compute(
      {grid, part(tensor, 0, tensor.rank() - 1), real_valued(x.element())}, [&](Point& point) {
        const auto difference = [&](std::size_t axis) {
          const Values own = joined(point.all, {point.index(static_cast<std::int64_t>(axis))});
          Term before = point.value(x, moved(point, own, axis, -1), Border::Zero);
          for (std::size_t other = 0; other < grid.rank(); ++other) {
            if (other != axis)
              before = pick(point.is_inside(point.offset(own[other], 1), grid[other]), before, 0);
          }
          return unless_at_edge(point, point.value(x, own), own, grid, 1) - before;
        };
        Term total = difference(0);
        for (std::size_t axis = 1; axis < grid.rank(); ++axis) total = total + difference(axis);
        return total;
      });
}

}  // namespace pinion
