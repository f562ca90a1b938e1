#include <algorithm>

#include "dependencies.hpp"
#include "passes/passes.hpp"
#include "passes/stencil_kernel.hpp"

namespace pinion::compiler {
namespace {

/// Up to this cost, computing a value again takes less than loading it, and needs no memory.
constexpr std::int64_t cheap_cost = 6;
/// Reading farther would widen the halo of every fused step, however cheap the value is.
constexpr std::int64_t harmless_reach = 1;

}  // namespace

void hoist(Compilation& compilation) {
  const ir::Dataflow& graph = compilation.graph;
  const std::vector<NodeId> roots = compilation.stepping_roots();
  std::vector<bool> changes(graph.size());
  for (const NodeId state : graph.changing_states()) changes[state] = true;
  for (const ir::Port& port : graph.ports) changes[port.node] = port.kind != ir::PortKind::Actuator;
  std::vector<std::int64_t> costs(graph.size(), cached_load_cost);
  std::vector<std::int64_t> reaches(graph.size());

  const auto consider = [&](NodeId id, const Shape& reader_grid) {
    if (changes[id] || compilation.is_source(id)) return;
    const Shape& grid = graph[id].type.grid;
    if (costs[id] > cheap_cost || reaches[id] > harmless_reach || (grid.rank() > 0 && grid != reader_grid))
      compilation.hoisted.insert(id);
  };
  for (const NodeId id : Dependencies(graph).needed_by(roots, [](NodeId) { return false; })) {
    const ir::Node& node = graph[id];
    if (compilation.is_source(id)) continue;
    const std::vector<NodeId> inputs = node.inputs();
    changes[id] = std::ranges::any_of(inputs, [&](NodeId input) { return changes[input]; });
    if (changes[id]) {
      for (const NodeId input : inputs) consider(input, node.type.grid);
    } else {
      costs[id] = cone_cost(node, [&](NodeId input) { return costs[input]; });
      for (const NodeId input : inputs) reaches[id] = std::max(reaches[id], reaches[input]);
      reaches[id] += reach_of(graph, node).value_or(harmless_reach + 1);
    }
  }
  for (const NodeId root : roots) consider(root, graph[root].type.grid);
  // A call that runs only once must leave all its results.
  for (NodeId id = 0; id < graph.size(); ++id) {
    const std::optional<ir::Call>& call = graph[id].call;
    if (call && call->routine == ir::Routine::Result && compilation.hoisted.contains(call->operands[0]))
      compilation.hoisted.insert(id);
  }
}

}  // namespace pinion::compiler
