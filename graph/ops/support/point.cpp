#include "ops/support/point.hpp"

#include <algorithm>

#include "ir/access.hpp"
#include "ir/limits.hpp"
#include "ops/support/promotion.hpp"

namespace pinion::ops {
namespace {

/// Up to this length, a tensor axis that data indexes is read whole and chosen from. That keeps it in
/// registers.
constexpr std::int64_t most_options = 16;

/// Equal to byte / 255 for every byte, without a division.
Term channel_of(const Term& byte) {
  constexpr float high = 1.0F / 255;
  const Term number = byte.as(Scalar::Float32);
  return fused(number, number.like(high), number * (1.0 / 255 - high));
}

Term to_byte(const Term& number) { return least(greatest(number.as(Scalar::Int32), 0), 255); }

bool follows_data(const ir::Builder& builder, Value index) {
  return builder[builder[index].op == Op::Fold ? builder[index].args[0] : index].op == Op::ToIndex;
}

/// A load with the integer formula behind it written out, so that `to_index` can see through it.
Value written_out(ir::Builder& builder, const ir::Dataflow& graph, ir::NodeId id, const Values& at,
                  int& budget) {
  const ir::Node& node = graph[id];
  if (node.kind != ir::Kind::Compute || node.reduction || node.type.element != Element::Int32 || --budget < 0)
    return builder.load(id, ir::scalar_of(node.type.element), at);
  return builder.splice(node.body, at, [&](ir::NodeId source, Scalar, const Values& inner) {
    return written_out(builder, graph, source, inner, budget);
  })[0];
}

}  // namespace

Point::Point(const FieldType& result, const Shape& reduced_extents, Work work)
    : Builder(concatenate(ir::stored_type(result).axes(), reduced_extents)),
      grid(axes(0, result.grid.rank())),
      tensor(axes(grid.size(), result.tensor.rank())),
      all(joined(grid, tensor)),
      reduced(axes(ir::stored_type(result).axes().rank(), reduced_extents.rank())),
      element_(result.element),
      work_(work),
      scalar_(ir::scalar_of(work == Work::Moves ? element_ : working(element_))) {}

Term Point::by_part(const Term& real, const Term& imaginary) {
  return is_complex(element_) ? pick(is_inside(axis(all.size()), 1), real, imaginary) : real;
}

Value Point::stored_element(const Field& x, Values at) {
  const ir::NodeId id = ir::Access::node(x);
  const FieldType type = ir::node_of(x).type;
  for (std::size_t k = type.grid.rank(); k < at.size() && ir::is_small_tensor(type); ++k) {
    const Value chosen = at[k];
    if (type.axes()[k] > most_options || !follows_data(*this, chosen)) continue;
    Values options;
    for (std::int64_t option = 0; option < type.axes()[k]; ++option) {
      at[k] = index(option);
      options.push_back(stored_element(x, at));
    }
    return choose(chosen, options);
  }
  return load(id, ir::scalar_of(type.element), std::move(at));
}

Term Point::element(const Field& x, Values at) {
  const ir::View view = ir::node_of(x).view;
  if (at.size() < ir::node_of(x).type.axes().rank()) at.push_back(axis(all.size()));
  const Term number = term(stored_element(x, std::move(at)));
  return view == ir::View::Color && work_ == Work::Computes ? channel_of(number) : number;
}

Term Point::element(const Field& x, Values at, Border border) {
  const Shape shape = x.type().axes();
  Values conditions;
  for (std::size_t k = 0; k < at.size(); ++k) {
    if (border == Border::Zero) conditions.push_back(inside(at[k], shape[k]));
    at[k] = fold(at[k], shape[k], border);
  }
  Term number = element(x, at);
  for (const Value condition : conditions) number = pick(term(condition), number, 0);
  return number;
}

Values Point::broadcast(const Field& x, const Values& grid_at, const Values& tensor_at) {
  const FieldType type = x.type();
  Values at = type.grid.rank() == 0 ? Values{} : grid_at;
  for (std::size_t k = 0, skipped = tensor_at.size() - type.tensor.rank(); k < type.tensor.rank(); ++k)
    at.push_back(type.tensor[k] == 1 ? index(0) : tensor_at[skipped + k]);
  return at;
}

Term Point::read(const Operand& x) {
  if (x.field) return value(*x.field, broadcast(*x.field, grid, tensor));
  return by_part(number(x.number), number(x.imaginary));
}

Term Point::read(const Field& x, const Values& at, Border border) {
  return value(x, broadcast(x, at, tensor), border);
}

Value Point::index_from(const Field& x, const Values& at, std::int64_t extent, Border border) {
  int budget = 32;
  const bool is_color = x.element() == Element::Color;
  const Term loaded = term(written_out(*this, *ir::Access::graph(x), ir::Access::node(x), at, budget));
  const Term number = (is_color ? channel_of(loaded) : loaded).as(Scalar::Int32);
  if (border != Border::Cyclic && border != Border::Mirror) return index_from(number, extent);
  // Cutting a far index short would move it within the pattern, so it loses whole periods instead.
  const std::int64_t period = border == Border::Cyclic ? extent : std::max<std::int64_t>(1, 2 * (extent - 1));
  const Value wide = to_index(number.value, {INT32_MIN, INT32_MAX});
  if (!follows_data(*this, wide) || period > INT32_MAX) return wide;
  return to_index(apply(Op::Remainder, {number.value, integer(period).value}), {1 - period, period - 1});
}

Value Point::index_from(const Term& number, std::int64_t extent) {
  // The narrower range leaves room for sums, so that a kernel can keep to 32-bit indices.
  constexpr std::int64_t narrow = 1 << 29;
  return to_index(number.as(Scalar::Int32).value,
                  extent < narrow ? ir::Range{-narrow, narrow} : ir::Range{INT32_MIN, INT32_MAX});
}

Value Point::stored(const Term& number) {
  if (work_ == Work::Moves) return number.value;
  switch (element_) {
    case Element::Float16: return number.as(Scalar::Float32).apply(Op::ToHalf).value;
    case Element::UInt8: return to_byte(number).value;
    case Element::Bool: return count_of(unequal(number, 0)).value;
    case Element::Color: return to_byte((number.as(Scalar::Float32) * 255).apply(Op::Round)).value;
    default: return number.as(scalar_).value;
  }
}

Values joined(Values first, const Values& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Values part(const Values& values, std::size_t begin, std::size_t end) {
  return {values.data() + begin, values.data() + std::min(end, values.size())};
}

Shape part(const Shape& shape, std::size_t begin, std::size_t end) {
  return per_axis(std::min(end, shape.rank()) - begin, [&](std::size_t axis) { return shape[begin + axis]; });
}

}  // namespace pinion::ops
