#include "ops/support/spectral_filter.hpp"

#include <algorithm>
#include <bit>

#include "ops/support/regrouping.hpp"

namespace pinion::ops {
namespace {

bool may_vary(ir::Dataflow& graph, ir::NodeId id) {
  std::vector<bool>& known = graph.may_vary;
  while (known.size() <= id) {
    const ir::Node& node = graph.nodes[known.size()];
    known.push_back(node.kind == ir::Kind::State || node.kind >= ir::Kind::Sensor ||
                    std::ranges::any_of(node.inputs(), [&](ir::NodeId input) { return known[input]; }));
  }
  return known[id];
}

/// The call that gives `spectrum`, if that transforms the whole grid of a field like `model`.
std::optional<ir::NodeId> forward_transform(const ir::Dataflow& graph, ir::NodeId spectrum,
                                            const Field& model) {
  // Only a transform's own result reads its call.
  const std::vector<ir::NodeId> inputs = graph[spectrum].inputs();
  if (inputs.size() != 1) return std::nullopt;
  const std::optional<ir::Call>& call = graph[inputs[0]].call;
  if (!call || call->routine != ir::Routine::Fft || call->inverse || call->is_filter()) return std::nullopt;
  const FieldType planes{concatenate(model.tensor(), model.grid()), {}, model.element()};
  const bool fits = graph[call->operands[0]].field_type() == planes &&
                    std::cmp_equal(std::popcount(call->axes), model.grid().rank());
  return fits ? std::optional(inputs[0]) : std::nullopt;
}

/// A real inverse ignores what is not Hermitian in the first and the Nyquist column. The signal's spectrum is
/// Hermitian, so dropping that part of the factor does the same, and once if the factor is constant.
Field hermitian(const Call& call, const Field& factor, std::int64_t length) {
  const Shape grid = factor.grid();
  const std::size_t last = grid.rank() - 1;
  return call.compute(factor.type(), [&](Point& point) {
    Values at = point.all;
    for (std::size_t axis = 0; axis < last; ++axis)
      at[axis] = point.remainder(point.affine({{at[axis], -1}}, grid[axis]), grid[axis]);
    const Term own = point.value(factor, point.all);
    Term opposite = point.value(factor, at);
    if (is_complex(factor.element())) opposite = point.by_part(opposite, -opposite);
    // Those are the columns k where 2k is a multiple of the length.
    const Value twice = point.remainder(point.affine({{point.grid[last], 2}}, 0), length);
    return pick(point.is_inside(twice, 1), own * 0.5 + opposite * 0.5, own);
  });
}

/// The factor as a filter takes it, for a result like `model`.
Field laid_out(const Call& call, const Field& given, const Field& model) {
  const Element element =
      is_complex(given.element()) ? complex_of(model.element()) : ir::part_of(model.element());
  const FieldType type{given.grid(), given.tensor().count() == 1 ? Shape{} : model.tensor(), element};
  const Field single = type.tensor.rank() == 0 ? reshape(given, type.grid, {}) : given;
  Field factor = call.compute(type, [&](Point& point) { return point.read(single); });
  if (!is_complex(model.element())) {
    const std::size_t last = type.grid.rank() - 1;
    factor = hermitian(call, factor, model.grid()[last]);
    // Rows of n / 2 + 1 would leave a GPU's loads of neighbouring columns unaligned.
    if (const std::int64_t width = type.grid[last]; last > 0 && width > 64) {
      factor = call.rearrange({with_extent(type.grid, last, (width + 7) / 8 * 8), type.tensor, element},
                              [&](Point& point) { return point.element(factor, point.all, Border::Zero); });
    }
  }
  return planes_as_grid(call, factor, fft_layout(element));
}

}  // namespace

Field as_filter(const Call& call, const Field& x, const Field& inverse) {
  const std::shared_ptr<ir::Dataflow>& graph = ir::Access::graph(x);
  const auto product = graph->factors.find(ir::Access::node(x));
  if (product == graph->factors.end()) return inverse;
  const auto [left, right] = product->second;
  for (const auto& [spectrum, other] : {std::pair(left, right), std::pair(right, left)}) {
    const std::optional<ir::NodeId> forward = forward_transform(*graph, spectrum, inverse);
    const Field factor = ir::Access::field(graph, other);
    // A spectrum that never changes is better computed once.
    if (!forward || factor.grid() != x.grid() || (!may_vary(*graph, spectrum) && may_vary(*graph, other)))
      continue;
    const ir::Call transform = *(*graph)[*forward].call;
    // A copy of its own, as the forward transform overwrites a complex operand.
    const Field signal = call.add((*graph)[transform.operands[0]]);
    ir::Node node = call.node(ir::Kind::Call, signal.type());
    node.layout = fft_layout(signal.element());
    node.call = {.routine = ir::Routine::Fft,
                 .operands = {ir::Access::node(signal), ir::Access::node(laid_out(call, factor, inverse))},
                 .axes = transform.axes,
                 .result = ir::Access::node(planes_as_grid(call, inverse))};
    return grid_as_planes(call, call.add(std::move(node)), inverse.tensor().rank());
  }
  return inverse;
}

}  // namespace pinion::ops
