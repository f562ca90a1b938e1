#include "ops/support/fold.hpp"
#include "ops/support/regrouping.hpp"

namespace pinion {
namespace {

using namespace ops;

/// Each column adds its own operators to the graph.
constexpr std::int64_t largest_side = 64;

/// Ranges of the rows and the columns of each matrix.
Field block(const Field& x, Range rows, Range columns) {
  std::vector<Range> ranges(x.grid().rank());
  ranges.insert(ranges.end(), {rows, columns});
  return slice(x, ranges);
}

Field entry(const Field& x, std::size_t row, std::size_t column) {
  return vector_element(matrix_row(x, row), column);
}

/// The row that `number` names at each point, as a matrix of one row.
Field row_at(const Call& call, const Field& x, const Field& number) {
  const FieldType type{number.grid().rank() > 0 ? number.grid() : x.grid(), {1, x.tensor()[1]}, x.element()};
  return call.rearrange(type, [&](Point& point) {
    const Term row = point.element(number, point.broadcast(number, point.grid, {}));
    const Values within = {point.to_index(row.value, {0, x.tensor()[0] - 1}), point.tensor[1]};
    return point.element(x, point.broadcast(x, point.grid, within));
  });
}

struct Elimination {
  Field solution;
  Field determinant;
  Field is_singular;
};

/// Gauss-Jordan elimination with row pivoting. What the caller does not use is dead code.
Elimination eliminate(const Call& call, Field left, Field right) {
  const std::int64_t side = left.tensor()[0];
  const Field rows = call.compute({{}, {side, 1}, Element::Int32},
                                  [](Point& point) { return point.number_of(point.tensor[0]); });
  Graph graph = ir::Access::owner(left);
  Elimination result{{}, graph.full({{}, {}, left.element()}, 1), graph.full({{}, {}, Element::Bool})};
  for (std::int64_t k = 0; k < side; ++k) {
    const Field column = block(left, {}, {k, k + 1});
    const Field candidates = reshape(abs(block(column, Range::from(k), {})), left.grid(), {side - k});
    const Field chosen = argmax(candidates, -1) + k;
    const Field pivot = reshape(row_at(call, column, chosen), left.grid());
    const auto swapped = [&](const Field& x) { return where(rows == chosen, block(x, {k, k + 1}, {}), x); };
    // A zero pivot has only zeros below it, and leaves the determinant at 0 and not NaN.
    const Field is_zero = abs(pivot) == 0;
    const Field factors = swapped(column) / pivot;
    const auto reduced = [&](const Field& x, const Field& multiples) {
      const Field row = row_at(call, x, chosen);
      return where(rows == k, row / pivot, swapped(x) - multiples * row);
    };
    right = reduced(right, factors);
    left = reduced(left, where(is_zero, 0, factors));
    result.determinant = result.determinant * where(chosen == k, pivot, -pivot);
    result.is_singular = result.is_singular || is_zero;
  }
  result.solution = right;
  return result;
}

/// The matrices, in the element type in which they are solved.
Field square(const Call& call, const Field& x) {
  const Shape tensor = x.tensor();
  call.expect(tensor.rank() == 2 && tensor[0] == tensor[1] && tensor[0] <= largest_side,
              fmt::format("square matrices of at most {} rows", largest_side));
  return converted(x, real_valued(common_element(call.operands())));
}

Field identity(const Call& call, const Field& matrices) {
  return call.compute({{}, matrices.tensor(), matrices.element()}, [](Point& point) {
    const Value distance = point.affine({{point.tensor[0], 1}, {point.tensor[1], -1}}, 0);
    return point.by_part(pick(point.is_inside(distance, 1), point.number(1), 0), point.number(0));
  });
}

Field adjugate(const Field& x) {
  return matrix_field(
      {vector_field({entry(x, 1, 1), -entry(x, 0, 1)}), vector_field({-entry(x, 1, 0), entry(x, 0, 0)})});
}

}  // namespace

Field transpose_matrices(const Field& x, Location at) {
  const Call call("transpose_matrices", {x}, at);
  call.expect(x.tensor().rank() == 2, "a field of matrices");
  const std::size_t rank = x.grid().rank();
  return permuted(call, x, concatenate(axes_from(0, rank), {rank + 1, rank}), rank);
}

Field transpose_vectors(const Field& x, Location at) {
  const Call call("transpose_vectors", {x}, at);
  call.expect(x.tensor().rank() == 1, "a field of vectors");
  return reshape(x, x.grid(), {1, x.tensor()[0]});
}

Field invert_matrices(const Field& x, Location at) {
  const Call call("invert_matrices", {x}, at);
  const Field matrices = square(call, x);
  return eliminate(call, matrices, identity(call, matrices)).solution;
}

Field determinant(const Field& x, Location at) {
  const Call call("determinant", {x}, at);
  const Field a = square(call, x);
  if (a.tensor()[0] == 2) return entry(a, 0, 0) * entry(a, 1, 1) - entry(a, 0, 1) * entry(a, 1, 0);
  return copy(eliminate(call, a, identity(call, a)).determinant);
}

Field solve(const Field& matrices, const Field& x, Location at) {
  const Call call("solve", {matrices, x}, at);
  const Field a = square(call, matrices);
  const std::int64_t side = a.tensor()[0];
  const Shape tensor = x.tensor();
  call.expect((tensor.rank() == 1 || tensor.rank() == 2) && tensor[0] == side,
              "vectors or matrices with as many rows as the square matrices");
  call.expect(a.grid() == x.grid() || a.grid().rank() == 0 || x.grid().rank() == 0,
              "equal grids, or a 0-D field");
  const Field b = reshape(converted(x, a.element()), x.grid(), {side, tensor.count() / side});
  auto [solution, unused, is_singular] = eliminate(call, a, b);
  // Cog adds this to every 2x2 determinant, and optical flow relies on finite values in flat regions.
  constexpr double smallest_determinant = 1e-8;
  if (side == 2) {
    // Rounding can hide a zero pivot, and underflow can feign a zero determinant.
    const Field cancels = abs(determinant(a)) == 0 && abs(entry(a, 0, 0) * entry(a, 1, 1)) > 0;
    solution = where(is_singular || cancels, transform(adjugate(a), b) / smallest_determinant, solution);
  }
  return reshape(solution, solution.grid(), tensor);
}

Field condition_number(const Field& x, Location at) {
  const Call call("condition_number", {x}, at);
  call.expect_real();
  call.expect(x.tensor() == Shape{2, 2}, "a field of 2x2 matrices");
  const Field a = square(call, x);
  const Field trace = entry(a, 0, 0) + entry(a, 1, 1);
  const Field discriminant = sq(entry(a, 0, 0) - entry(a, 1, 1)) + 4 * entry(a, 0, 1) * entry(a, 1, 0);
  const Field root = sqrt(discriminant);
  // Complex eigenvalues are conjugates, of one size.
  return where(discriminant < 0, 1, abs((trace + root) / 2 / ((trace - root) / 2 + 1e-7)));
}

}  // namespace pinion
