#include "ir/contraction.hpp"

namespace pinion::ir {
namespace {

const Instruction* root_of(const Node& node) {
  return node.kind == Kind::Compute && !node.reduction ? &node.body[node.body.results[0]] : nullptr;
}

bool loads_product(const Dataflow& graph, const Node& sum, Value operand) {
  const Instruction& load = sum.body[operand];
  if (load.op != Op::Load) return false;
  const Node& source = graph.nodes[load.data[0]];
  const Instruction* root = root_of(source);
  return root != nullptr && root->op == Op::Multiply && source.type == sum.type;
}

/// The body of `sum`, whose operand number `side` loads a product.
Expression fused(const Dataflow& graph, const Node& sum, const Instruction& root, std::size_t side) {
  Builder builder(sum.extents());
  const auto load = [&](NodeId source, Scalar type, const Values& at) {
    return builder.load(source, type, at);
  };
  Expression operands = sum.body;
  operands.results = root.args;
  const Values values = builder.splice(operands, builder.axes(0, sum.extents().rank()), load);

  const Instruction product_load = builder[values[side]];
  Expression factors = graph.nodes[product_load.data[0]].body;
  factors.results = Values(factors[factors.results[0]].args);
  Values args = builder.splice(factors, product_load.args, load);
  args.push_back(values[1 - side]);
  if (root.op == Op::Subtract) {
    Value& subtracted = side == 0 ? args[2] : args[0];
    subtracted = builder.apply(Op::Negate, {subtracted});
  }
  return builder.finish({builder.apply(Op::Fma, args)});
}

}  // namespace

Dataflow contracted(Dataflow graph) {
  for (Node& node : graph.nodes) {
    const Instruction* root = root_of(node);
    if (root == nullptr || (root->op != Op::Add && root->op != Op::Subtract)) continue;
    const bool left = loads_product(graph, node, root->args[0]);
    const bool right = loads_product(graph, node, root->args[1]);
    if (left != right) node.body = fused(graph, node, *root, left ? 0 : 1);
  }
  return graph;
}

}  // namespace pinion::ir
