#include "ir/filters.hpp"

#include <algorithm>

#include "ir/cone.hpp"

namespace pinion::ir {
namespace {

/// The forward transform that a filter saves; none if its factor needs that too.
std::optional<NodeId> saved_transform(const Dataflow& graph, NodeId filter) {
  const std::vector<NodeId> kept = cone(graph, {filter});
  for (const NodeId id : cone(graph, {graph[filter].call->result})) {
    const std::optional<Call>& call = graph[id].call;
    if (call && !call->inverse && !std::ranges::binary_search(kept, id)) return id;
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
  for (const auto& filter : transforms) {
    const auto shares = [&](const auto& other) {
      return other.first != filter.first && other.second == filter.second && is_needed(other.first);
    };
    if (!filter.second || is_needed(*filter.second) || std::ranges::any_of(transforms, shares))
      graph.nodes[filter.first] = graph[graph[filter.first].call->result];
  }
  return graph;
}

}  // namespace pinion::ir
