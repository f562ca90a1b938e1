#pragma once

#include <set>
#include <vector>

#include "ir/dataflow.hpp"

namespace pinion::ir {

/// `roots` and all that their bodies load, directly or not, inputs first.
inline std::vector<NodeId> cone(const Dataflow& graph, const std::vector<NodeId>& roots) {
  std::set<NodeId> found(roots.begin(), roots.end());
  // Inputs have lower ids, so a walk down the set meets all that it adds.
  for (auto id = found.end(); id != found.begin();) {
    for (const NodeId input : graph[*--id].inputs()) found.insert(input);
  }
  return {found.begin(), found.end()};
}

}  // namespace pinion::ir
