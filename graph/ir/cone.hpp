#pragma once

#include <set>
#include <vector>

#include "ir/dataflow.hpp"

namespace pinion::ir {

/// `roots` and all that they may load, directly or not, inputs first. `with_alternatives` adds the
/// nodes that may take the place of filters.
inline std::vector<NodeId> cone(const Dataflow& graph, const std::vector<NodeId>& roots,
                                bool with_alternatives = false) {
  std::set<NodeId> found(roots.begin(), roots.end());
  // Inputs have lower ids, so a walk down the set meets all that it adds.
  for (auto id = found.end(); id != found.begin();) {
    const Node& node = graph[*--id];
    for (const NodeId input : node.inputs()) found.insert(input);
    if (with_alternatives && node.call && node.call->is_filter()) found.insert(node.call->result);
  }
  return {found.begin(), found.end()};
}

}  // namespace pinion::ir
