#include <algorithm>

#include "dependencies.hpp"
#include "passes/passes.hpp"
#include "passes/stencil_kernel.hpp"

namespace pinion::compiler {
namespace {

/// Up to this cost, computing a value again takes less than loading it, and needs no memory.
constexpr std::int64_t cheap_cost = 6;

}  // namespace

void hoist(Compilation& compilation) {
  const ir::Dataflow& graph = compilation.graph;
  const std::vector<NodeId> rules = compilation.rules();
  std::vector<bool> changes(graph.size());
  for (const NodeId state : graph.changing_states()) changes[state] = true;
  std::vector<std::int64_t> costs(graph.size(), cached_load_cost);
  std::vector<bool> is_local(graph.size(), true);

  const auto consider = [&](NodeId id, const Shape& reader_grid) {
    if (changes[id] || compilation.is_source(id)) return;
    const Shape& grid = graph[id].type.grid;
    // What is not local would keep its readers from fusing through time, however cheap it is.
    if (costs[id] > cheap_cost || !is_local[id] || (grid.rank() > 0 && grid != reader_grid))
      compilation.hoisted.insert(id);
  };
  for (const NodeId id : Dependencies(graph).needed_by(rules, [](NodeId) { return false; })) {
    const ir::Node& node = graph[id];
    if (compilation.is_source(id)) continue;
    const std::vector<NodeId> inputs = node.inputs();
    changes[id] = std::ranges::any_of(inputs, [&](NodeId input) { return changes[input]; });
    if (changes[id]) {
      for (const NodeId input : inputs) consider(input, node.type.grid);
    } else {
      costs[id] = cone_cost(node, [&](NodeId input) { return costs[input]; });
      is_local[id] = reads_only_nearby(graph, node) &&
                     std::ranges::all_of(inputs, [&](NodeId in) { return is_local[in]; });
    }
  }
  for (const NodeId rule : rules) consider(rule, graph[rule].type.grid);
}

}  // namespace pinion::compiler
