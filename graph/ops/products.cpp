#include "ops/support/fold.hpp"
#include "ops/support/regrouping.hpp"

namespace pinion {
namespace {

using namespace ops;

/// Whether a product goes to CLBlast. A smaller one is a loop, which can fuse with what feeds it.
bool is_large(Element element, std::int64_t batches, std::int64_t rows, std::int64_t inner,
              std::int64_t columns) {
  constexpr std::int64_t shortest_side = 16;
  constexpr double fewest_products = 1 << 21;
  return !is_integer(element) && std::min({rows, inner, columns}) >= shortest_side &&
         static_cast<double>(batches) * rows * inner * columns >= fewest_products;
}

Field library_product(const Call& call, const FieldType& type, const Field& a, const Field& b) {
  if (is_complex(a.element())) return complex(matmul(real_part(a), b), matmul(imaginary_part(a), b));
  if (is_complex(b.element())) return complex(matmul(a, real_part(b)), matmul(a, imaginary_part(b)));
  ir::Node node = call.node(ir::Kind::Call, type);
  node.layout = ir::Layout::Dense;
  node.call = {.routine = ir::Routine::Gemm};
  for (const Field& x : {a, b})
    node.call->operands.push_back(ir::Access::node(call.copy(converted(x, type.element), ir::Layout::Dense)));
  return call.copy(call.add(std::move(node)));
}

Field grid_product(const Call& call, const Field& a, const Field& b) {
  const Shape left = a.grid();
  const Shape right = b.grid();
  const std::int64_t inner = left.extents().back();
  const Shape rows = part(left, std::max<std::size_t>(left.rank(), 2) - 2, left.rank() - 1);
  const Shape columns = part(right, std::max<std::size_t>(right.rank() - 1, 1));
  const Shape batch = part(left.rank() == 3 ? left : right, 0, left.rank() == 3 || right.rank() == 3 ? 1 : 0);
  call.expect(right[std::max<std::size_t>(right.rank(), 2) - 2] == inner &&
                  (right.rank() < 3 || right[0] == batch[0]),
              "as many columns on the left as rows on the right, and equal batches");
  const FieldType type{concatenate(concatenate(batch, rows), columns),
                       {},
                       working(common_element(std::vector<Operand>{a, b}))};
  if (is_large(type.element, batch.count(), rows.count(), inner, columns.count()))
    return library_product(call, type, a, b);
  const Spacing spacing = columns.count() == 1 ? Spacing::Contiguous : Spacing::Apart;
  return fold_products(call, {type, {inner}, spacing}, [&](Point& point, const Values& at, const Values& k) {
    const std::size_t first_column = batch.rank() + rows.rank();
    const Values left_at = joined(part(at, left.rank() == 3 ? 0 : batch.rank(), first_column), k);
    const Values right_at = joined(joined(part(at, 0, right.rank() == 3 ? 1 : 0), k), part(at, first_column));
    return std::vector{point.value(a, left_at), point.value(b, right_at)};
  });
}

Shape common_grid(const Call& call, const Field& a, const Field& b) {
  call.expect(a.grid() == b.grid() || a.grid().rank() == 0 || b.grid().rank() == 0,
              "equal grids, or a 0-D field");
  return a.grid().rank() == 0 ? b.grid() : a.grid();
}

/// A large product at each point, as a product of grids.
std::optional<Field> large_transform(const Call& call, const FieldType& type, const Field& a,
                                     const Field& b) {
  const std::int64_t rows = a.tensor()[0];
  const std::int64_t inner = a.tensor()[1];
  const std::int64_t columns = b.tensor().count() / inner;
  const std::int64_t points = type.grid.count();
  if (a.grid().rank() == 0 && is_large(type.element, 1, rows, inner, columns * points)) {
    const Field product =
        matmul(reshape(a, a.tensor()), reshape(planes_as_grid(call, b), {inner, columns * points}));
    return grid_as_planes(call, reshape(product, concatenate(type.tensor, type.grid)), type.tensor.rank());
  }
  if (!is_large(type.element, points, rows, inner, columns)) return std::nullopt;
  const auto batched = [&](const Field& x) {
    return reshape(x, concatenate(x.grid().rank() == 0 ? Shape{} : Shape{points}, x.tensor()));
  };
  return reshape(matmul(batched(a), batched(b)), type.grid, type.tensor);
}

Field transformed(const Call& call, const Field& a, const Field& b) {
  const FieldType type{common_grid(call, a, b), with_extent(b.tensor(), 0, a.tensor()[0]),
                       working(common_element(std::vector<Operand>{a, b}))};
  if (const auto product = large_transform(call, type, a, b)) return *product;
  const std::size_t rank = type.grid.rank();
  const Spacing spacing = rank == 0 && type.tensor.rank() == 1 ? Spacing::Contiguous : Spacing::Apart;
  return fold_products(
      call, {type, {a.tensor()[1]}, spacing}, [&](Point& point, const Values& at, const Values& k) {
        const Values grid = part(at, 0, rank);
        return std::vector{point.value(a, point.broadcast(a, grid, {at[rank], k[0]})),
                           point.value(b, point.broadcast(b, grid, joined(k, part(at, rank + 1))))};
      });
}

}  // namespace

Field dot(const Field& a, const Field& b, Location at) {
  const Call call("dot", {a, b}, at);
  call.expect(a.tensor() == b.tensor(), "equal tensor shapes");
  const FieldType all = call.common_type();
  const Along along(call, all, {}, axes_from(all.grid.rank(), all.axes().rank()));
  return bilinear(a, b, [&](const Field& left, const Field& right) {
    return fold_products(call, along.terms(working(all.element)),
                         [&](Point& point, const Values& grid, const Values& k) {
                           return std::vector{point.value(left, point.broadcast(left, grid, k)),
                                              point.value(right, point.broadcast(right, grid, k))};
                         });
  });
}

Field cross_dot(const Field& weights, const Field& x, Location at) {
  const Call call("cross_dot", {weights, x}, at);
  call.expect(x.tensor().rank() == 0 && x.grid() == weights.tensor(),
              "a scalar field whose grid is the tensor shape of the weights");
  return dot(weights, replicate(x, {}));
}

Field reverse_cross_dot(const Field& weights, const Field& x, Location at) {
  const Call call("reverse_cross_dot", {weights, x}, at);
  call.expect(x.tensor().rank() == 0 && x.grid() == weights.grid(),
              "a scalar field on the grid of the weights");
  call.expect_sound({weights.tensor()});
  return reshape(
      field_reduce_sum(converted(weights, working(weights.element())) * converted(x, working(x.element()))),
      weights.tensor());
}

Field outer_product(const Field& a, const Field& b, Location at) {
  const Call call("outer_product", {a, b}, at);
  const Shape grid = concatenate(a.grid(), b.grid());
  call.expect_sound(call.common_type(grid));
  const auto spread_out = [&](const Field& x, std::size_t first) {
    return call.rearrange({grid, x.tensor(), x.element()}, [&](Point& point) {
      return point.element(x, joined(part(point.grid, first, first + x.grid().rank()), point.tensor));
    });
  };
  return spread_out(a, 0) * spread_out(b, a.grid().rank());
}

Field operator^(const Operand& a, const Operand& b) {
  const Call call("operator^", {a, b}, b.at);
  call.expect(!is_integer(common_element(call.operands())),
              "fields that are not both integers: ^ is outer_product, and bitwise_xor works on bits");
  const Field left = call.field(0);
  const Field right = call.field(1);
  call.expect_sound(call.common_type(concatenate(left.grid(), right.grid())));
  return outer_product(left, right);
}

Field transform(const Field& matrices, const Field& x, Location at) {
  const Call call("transform", {matrices, x}, at);
  const std::size_t order = x.tensor().rank();
  call.expect(
      matrices.tensor().rank() == 2 && (order == 1 || order == 2) && matrices.tensor()[1] == x.tensor()[0],
      "matrices, and vectors or matrices with as many rows as those have columns");
  return bilinear(matrices, x, [&](const Field& a, const Field& b) { return transformed(call, a, b); });
}

Field matmul(const Field& a, const Field& b, Location at) {
  const Call call("matmul", {a, b}, at);
  if (a.tensor().rank() > 0 || b.tensor().rank() > 0) return transform(a, b);
  call.expect(a.grid().rank() > 0 && b.grid().rank() > 0, "fields with at least one axis");
  // Colour would keep its own precision beside a scalar field, as it does when it is scaled.
  const auto plain = [](const Field& x) {
    return x.element() == Element::Color ? cast(x, Element::Float32) : x;
  };
  return bilinear(plain(a), plain(b),
                  [&](const Field& left, const Field& right) { return grid_product(call, left, right); });
}

}  // namespace pinion
