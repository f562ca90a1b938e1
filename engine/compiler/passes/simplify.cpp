#include <algorithm>
#include <numeric>
#include <tuple>

#include "dependencies.hpp"
#include "passes/passes.hpp"

namespace pinion::compiler {
namespace {

using ir::Op;
using ir::Value;
using ir::Values;

constexpr std::int64_t most_unrolled_terms = 128;
/// A small tensor's planes are written out too, and a driver's time grows faster than their product.
constexpr std::int64_t most_terms_at_a_point = 300;
/// Terms with functions in them gain little, and cost a driver most.
constexpr std::int64_t most_cost_at_a_point = 1500;

bool has_functions(const ir::Expression& body) {
  return std::ranges::any_of(body.code,
                             [](const ir::Instruction& code) { return !ir::traits(code.op).exact; });
}

ir::Expression unrolled(const ir::Node& node) {
  const ir::Reduction& reduction = *node.reduction;
  const Shape axes = node.type.axes();
  ir::Builder builder(axes);
  const auto load = [&](NodeId source, ir::Scalar type, const Values& at) {
    return builder.load(source, type, at);
  };
  Value total = builder.literal(ir::scalar_of(node.type.element), reduction.identity());
  for (std::int64_t term = 0; term < reduction.extents.count(); ++term) {
    Values position = builder.axes(0, axes.rank());
    for (const Value index : builder.indices(reduction.extents, term)) position.push_back(index);
    Values args = builder.splice(node.body, position, load);
    args.push_back(total);
    total = builder.apply(reduction.combine, args);
  }
  return builder.finish({total});
}

/// The number that `source` is known to hold at `at`. It looks through a few nodes that each make one load,
/// as flipping or converting a filter does.
std::optional<double> known_number(const ir::Dataflow& graph, NodeId id, const ir::Builder& builder,
                                   const Values& at, int depth = 4) {
  const ir::Node& source = graph[id];
  const bool is_formula = source.kind == ir::Kind::Compute && !source.reduction;
  if (const auto number = is_formula ? ir::literal_of(source.body[source.body.results[0]]) : std::nullopt)
    return number;
  const auto position = ir::constant_position(builder.written(), at, source.type.axes());
  if (position && source.kind == ir::Kind::Constant) return source.data->at(*position);
  if (!position || !is_formula || depth == 0 ||
      std::ranges::count(source.body.code, Op::Load, &ir::Instruction::op) != 1)
    return std::nullopt;
  ir::Builder inner({});
  const auto load = [&](NodeId input, ir::Scalar type, const Values& indices) {
    const auto number = known_number(graph, input, inner, indices, depth - 1);
    return number ? inner.literal(type, *number) : inner.load(input, type, indices);
  };
  return ir::literal_of(
      inner[inner.splice(source.body, inner.indices(source.type.axes(), *position), load)[0]]);
}

/// The node that `node` merely copies.
std::optional<NodeId> copied_source(const ir::Dataflow& graph, const ir::Node& node) {
  const ir::Instruction& result = node.body[node.body.results[0]];
  if (node.reduction || result.op != Op::Load || graph.nodes[result.data[0]].type != node.type ||
      kernels::register_for(graph.nodes[result.data[0]]) != kernels::register_for(node))
    return std::nullopt;
  for (std::size_t axis = 0; axis < result.args.size(); ++axis) {
    if (!ir::is_axis(node.body[result.args[axis]], axis)) return std::nullopt;
  }
  return static_cast<NodeId>(result.data[0]);
}

}  // namespace

void unroll(Compilation& compilation) {
  for (ir::Node& node : compilation.graph.nodes) {
    if (!node.reduction || node.reduction->order != ir::Order::Serial) continue;
    const std::int64_t terms = node.reduction->extents.count();
    const std::int64_t at_a_point = terms * planes_at_a_point(node.type);
    if (terms > most_unrolled_terms || at_a_point > most_terms_at_a_point ||
        (has_functions(node.body) && at_a_point * ir::arithmetic_cost(node.body) > most_cost_at_a_point)) {
      continue;
    }
    node.body = unrolled(node);
    node.reduction.reset();
  }
}

void fold_constants(Compilation& compilation) {
  for (ir::Node& node : compilation.graph.nodes) {
    if (node.kind != ir::Kind::Compute) continue;
    node.body =
        ir::with_loads(node, [&](ir::Builder& builder, NodeId source, ir::Scalar type, const Values& at) {
          const auto number = known_number(compilation.graph, source, builder, at);
          return number ? builder.literal(type, *number) : builder.load(source, type, at);
        });
  }
}

void share_common_subexpressions(Compilation& compilation) {
  ir::Dataflow& graph = compilation.graph;
  const auto precedes = [&](NodeId a, NodeId b) { return graph[a].body < graph[b].body; };
  using Kin = std::tuple<std::vector<std::int64_t>, std::size_t, std::size_t, Element, ir::Layout, Op,
                         ir::Order, std::uint32_t, std::int64_t>;
  std::map<Kin, std::set<NodeId, decltype(precedes)>> seen;
  std::vector<NodeId> first(graph.size());
  std::iota(first.begin(), first.end(), 0);
  std::set<NodeId> overwritten;
  for (const ir::Node& node : graph.nodes) {
    if (overwrites_operand(graph, node)) overwritten.insert(node.call->operands[0]);
  }
  for (NodeId id = 0; id < graph.size(); ++id) {
    ir::Node& node = graph.nodes[id];
    if (node.is_source()) continue;
    ir::replace_inputs(node, [&](NodeId source) { return first[source]; });
    if (node.call || overwritten.contains(id)) continue;
    if (const auto source = copied_source(graph, node)) {
      first[id] = *source;
    } else {
      const ir::Reduction reduction = node.reduction.value_or(ir::Reduction{});
      const Kin kin{node.extents().extents(), node.type.grid.rank(), node.type.tensor.rank(),
                    node.type.element,        node.layout,           reduction.combine,
                    reduction.order,          reduction.axis,        reduction.segment};
      first[id] = *seen.try_emplace(kin, precedes).first->second.insert(id).first;
    }
    compilation.live[id] = first[id] == id;
  }
  for (ir::Node& node : graph.nodes) {
    if (node.kind == ir::Kind::State) node.initial = first[node.initial];
    if (node.next) node.next = first[*node.next];
  }
  for (auto& [original, id] : compilation.outputs) id = first[id];
}

void remove_dead_code(Compilation& compilation) {
  ir::Dataflow& graph = compilation.graph;
  const Dependencies dependencies(graph);
  compilation.live.assign(graph.size(), false);
  const auto keep = [&](const std::vector<NodeId>& outputs) {
    std::vector<NodeId> roots;
    for (const NodeId id : outputs) {
      roots.insert(roots.end(), {id, graph[id].next.value_or(id),
                                 graph[id].kind == ir::Kind::State ? graph[id].initial : id});
    }
    for (const NodeId id : dependencies.needed_by(roots, [](NodeId) { return false; }))
      compilation.live[id] = true;
  };
  std::vector<NodeId> outputs;
  for (const auto& [original, id] : compilation.outputs) {
    if (id != graph.clock) outputs.push_back(id);
  }
  keep(outputs);
  keep({compilation.carried.begin(), compilation.carried.end()});
  if (!graph.clock) return;
  // Noise in initial values alone does not need the step count to advance.
  if (!compilation.live[*graph.clock]) graph.nodes[*graph.clock].next.reset();
  keep({*graph.clock});
}

}  // namespace pinion::compiler
