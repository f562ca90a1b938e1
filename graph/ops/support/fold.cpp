#include "ops/support/fold.hpp"

#include <algorithm>

#include "ir/integers.hpp"

namespace pinion::ops {
namespace {

constexpr std::int64_t most_serial_terms = 32;
/// Products are accumulated with one rounding each, as a BLAS does.
constexpr std::int64_t most_serial_products = 512;
constexpr std::int64_t terms_per_stage = 16;
/// With fewer, most lanes of the tree would be idle.
constexpr std::int64_t fewest_tree_terms = 512;
constexpr std::int64_t vector_multiple = 8;

bool suits_tree(const Terms& terms) {
  if (terms.spacing == Spacing::WholeGrid) return terms.extents.rank() > 0;
  return terms.spacing == Spacing::Contiguous && terms.extents.count() >= fewest_tree_terms &&
         terms.extents.extents().back() >= vector_multiple;
}

/// Shortens the first reduced axis: partial j takes terms j, j + m, j + 2m..., so that neighbouring partials
/// read neighbouring terms. Their axes are the fastest if the terms' are, and else the slowest.
Field fold_in_stages(const Call& call, Op combine, const Terms& terms, const TermAt& term) {
  const FieldType& result = terms.result;
  const std::int64_t length = terms.extents[0];
  const bool is_contiguous = terms.spacing == Spacing::Contiguous;
  const std::int64_t multiple = is_contiguous && terms.extents.rank() == 1 ? vector_multiple : 1;
  const std::int64_t partials =
      length <= terms_per_stage ? 1 : round_up(divide_up(length, terms_per_stage), multiple);
  const Shape rest = partials == 1 ? part(terms.extents, 1) : with_extent(terms.extents, 0, partials);
  const std::size_t first = is_contiguous ? result.grid.rank() : 0;
  const bool is_in_grid = is_contiguous || result.grid.rank() > 0;
  const FieldType type{concatenate(concatenate(part(result.grid, 0, first), is_in_grid ? rest : Shape{}),
                                   part(result.grid, first)),
                       concatenate(is_in_grid ? Shape{} : rest, result.tensor), result.element};
  const ir::Reduction stage{combine, ir::Order::Serial, {divide_up(length, partials)}};

  const Field partial = call.reduce(type, stage, [&](Point& point) {
    Values k = part(point.all, first, first + rest.rank());
    if (partials == 1) k.insert(k.begin(), point.index(0));
    const Value index = point.affine({{k[0], 1}, {point.reduced[0], partials}}, 0);
    k[0] = point.fold(index, length, Border::Zero);
    const Values at = joined(part(point.all, 0, first), part(point.all, first + rest.rank()));
    return std::vector{pick(point.is_inside(index, length), term(point, at, k), stage.identity())};
  });
  return fold(call, combine, {result, rest, terms.spacing},
              [&](Point& point, const Values& at, const Values& k) {
                return point.element(partial, joined(joined(part(at, 0, first), k), part(at, first)));
              });
}

}  // namespace

Field fold(const Call& call, Op combine, const Terms& terms, const TermAt& term) {
  const bool is_tree = suits_tree(terms);
  if (!is_tree && terms.spacing != Spacing::Window && terms.extents.count() > most_serial_terms)
    return fold_in_stages(call, combine, terms, term);
  return call.reduce(terms.result, {combine, is_tree ? ir::Order::Tree : ir::Order::Serial, terms.extents},
                     [&](Point& point) { return std::vector{term(point, point.all, point.reduced)}; });
}

Field fold_products(const Call& call, const Terms& terms, const FactorsAt& factors) {
  const std::int64_t most = terms.spacing == Spacing::Apart ? most_serial_products : most_serial_terms;
  if (terms.extents.rank() > 0 && (terms.spacing == Spacing::Window || terms.extents.count() <= most)) {
    return call.reduce(terms.result, {Op::Fma, ir::Order::Serial, terms.extents},
                       [&](Point& point) { return factors(point, point.all, point.reduced); });
  }
  return fold(call, Op::Add, terms, [&](Point& point, const Values& at, const Values& k) {
    const std::vector<Term> pair = factors(point, at, k);
    return pair[0] * pair[1];
  });
}

std::size_t axis_of(const Call& call, const FieldType& type, std::int64_t number) {
  const auto rank = static_cast<std::int64_t>(type.axes().rank());
  call.expect(number >= -rank && number < rank, "an axis of the grid or the tensor",
              fmt::format("axis {}", number));
  return modulo(number, rank);
}

Along::Along(const Call& call, const FieldType& type, const Axes& axes, const Shape& usual)
    : type_(type), chosen_(type.axes().rank()) {
  const Shape numbers = axes.numbers.value_or(usual);
  for (const std::int64_t number : numbers) {
    const std::size_t axis = axis_of(call, type, number);
    call.expect(!chosen_[axis], "each axis once", "axes " + to_string(numbers));
    chosen_[axis] = true;
  }
  for (std::size_t k = 0; k < chosen_.size(); ++k) {
    if (const std::size_t axis = (k + type.grid.rank()) % chosen_.size(); chosen_[axis])
      in_memory_.push_back(axis);
  }
}

Along Along::chosen(const Call& call, const Field& x, const Axes& axes) {
  return {call, x.type(), axes, axes_from(0, x.type().axes().rank())};
}

Along Along::grid(const Call& call, const Field& x) {
  return {call, x.type(), {}, axes_from(0, x.grid().rank())};
}

Along Along::tensor(const Call& call, const Field& x) {
  return {call, x.type(), {}, axes_from(x.grid().rank(), x.type().axes().rank())};
}

std::vector<std::size_t> Along::numbers() const {
  std::vector<std::size_t> sorted = in_memory_;
  std::ranges::sort(sorted);
  return sorted;
}

Terms Along::terms(Element element) const {
  const Shape axes = type_.axes();
  const std::size_t grid_rank = type_.grid.rank();
  std::vector<std::int64_t> grid;
  std::vector<std::int64_t> tensor;
  for (std::size_t axis = 0; axis < axes.rank(); ++axis) {
    if (!chosen_[axis]) (axis < grid_rank ? grid : tensor).push_back(axes[axis]);
  }
  Spacing spacing = Spacing::Apart;
  if (!in_memory_.empty() && in_memory_.back() + 1 == (grid_rank > 0 ? grid_rank : axes.rank()))
    spacing = grid.empty() && in_memory_.size() == grid_rank ? Spacing::WholeGrid : Spacing::Contiguous;
  return {{grid, tensor, element},
          per_axis(in_memory_.size(), [&](std::size_t k) { return axes[in_memory_[k]]; }),
          spacing};
}

Values Along::merged(const Values& at, const Values& k) const {
  Values all(chosen_.size());
  for (std::size_t axis = 0, next = 0; axis < all.size(); ++axis) {
    if (!chosen_[axis]) all[axis] = at[next++];
  }
  for (std::size_t number = 0; number < k.size(); ++number) all[in_memory_[number]] = k[number];
  return all;
}

Values Along::others(const Values& all) const {
  Values at;
  for (std::size_t axis = 0; axis < all.size(); ++axis) {
    if (!chosen_[axis]) at.push_back(all[axis]);
  }
  return at;
}

TermAt Along::elements(const Field& x) const {
  return [x, along = *this](Point& point, const Values& at, const Values& k) {
    return point.element(x, along.merged(at, k));
  };
}

}  // namespace pinion::ops
