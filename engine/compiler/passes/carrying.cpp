#include <algorithm>
#include <map>

#include "dependencies.hpp"
#include "passes/partition.hpp"
#include "passes/passes.hpp"

namespace pinion::compiler {
namespace {

/// For each node, what it costs to compute from the states, if nothing else that changes goes into it and no
/// other reduction or call.
std::map<NodeId, std::int64_t> costs_from_states(const ir::Dataflow& graph,
                                                 const std::vector<NodeId>& nodes) {
  std::map<NodeId, std::int64_t> costs;
  std::set<NodeId> changing;
  for (const NodeId id : nodes) {
    const ir::Node& node = graph[id];
    const std::vector<NodeId> inputs = node.inputs();
    const bool changes = std::ranges::any_of(inputs, [&](NodeId input) { return changing.contains(input); });
    const auto is_plain = [&](NodeId input) {
      return !changing.contains(input) || (costs.contains(input) && !graph[input].reduction);
    };
    if (changes || graph.is_changing_state(id) || node.kind >= ir::Kind::Sensor) changing.insert(id);
    if (graph.is_changing_state(id)) costs[id] = cached_load_cost;
    if (changes && !node.call && std::ranges::all_of(inputs, is_plain)) {
      costs[id] = cone_cost(
          node, [&](NodeId input) { return costs.contains(input) ? costs.at(input) : cached_load_cost; });
    }
  }
  return costs;
}

}  // namespace

void carry_reductions(Compilation& compilation) {
  ir::Dataflow& graph = compilation.graph;
  const Dependencies dependencies(graph);
  const std::map<NodeId, std::int64_t> costs =
      costs_from_states(graph, dependencies.needed_by(compilation.rules(), [](NodeId) { return false; }));

  // What each node will be in the next step.
  std::map<NodeId, NodeId> later;
  for (const NodeId state : graph.changing_states()) later[state] = graph[state].next.value();
  for (const auto& [id, cost] : costs) {
    if (cost > round_trip_cost || !reduces_large_grid(graph[id], compilation.plan.target)) continue;
    for (const NodeId part :
         dependencies.needed_by({id}, [&](NodeId input) { return !costs.contains(input); })) {
      if (!costs.contains(part) || later.contains(part)) continue;
      ir::Node copy = graph[part];
      ir::replace_inputs(copy, [&](NodeId input) { return costs.contains(input) ? later.at(input) : input; });
      later[part] = compilation.append(std::move(copy));
    }
    compilation.carried.insert(id);
  }
  // Each keeps its id, so its readers now read a state.
  for (const NodeId id : compilation.carried) {
    const NodeId now = compilation.append(graph[id]);
    ir::Node& node = graph.nodes[id];
    node.kind = ir::Kind::State;
    node.body = {};
    node.reduction.reset();
    node.initial = now;
    node.next = later.at(id);
  }
  // The step may compute the next total already.
  if (!compilation.carried.empty()) share_common_subexpressions(compilation);
}

}  // namespace pinion::compiler
