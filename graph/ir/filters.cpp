#include "ir/filters.hpp"

#include <algorithm>

#include "ir/cone.hpp"

namespace pinion::ir {
namespace {

/// The forward transform that a filter saves; none if its factor needs that too.
std::optional<NodeId> saved_transform(const Dataflow& graph, NodeId filter) {
  // Whether the filter needs each node, from the latest down. So the walk ends at the transform.
  std::map<NodeId, bool, std::greater<>> is_kept = {{filter, true}, {graph[filter].call->result, false}};
  for (const auto& [id, kept] : is_kept) {
    const std::optional<Call>& call = graph[id].call;
    if (call && !call->inverse && !kept) return id;
    for (const NodeId input : graph[id].inputs()) is_kept[input] |= kept;
  }
  return std::nullopt;
}

}  // namespace

Dataflow with_shared_spectra(Dataflow graph) {
  std::map<NodeId, std::optional<NodeId>> transforms;
  std::vector<NodeId> rules;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.call && node.call->is_filter()) transforms[id] = saved_transform(graph, id);
    if (node.next) rules.push_back(*node.next);
  }
  if (transforms.empty()) return graph;

  const std::vector<NodeId> needed = cone(graph, rules);
  const auto is_needed = [&](NodeId id) { return std::ranges::binary_search(needed, id); };
  std::map<std::optional<NodeId>, int> needed_filters;
  for (const auto& [filter, transform] : transforms) needed_filters[transform] += is_needed(filter) ? 1 : 0;
  for (const auto& [filter, transform] : transforms) {
    if (!transform || is_needed(*transform) || needed_filters[transform] > (is_needed(filter) ? 1 : 0))
      graph.nodes[filter] = graph[graph[filter].call->result];
  }
  return graph;
}

}  // namespace pinion::ir
