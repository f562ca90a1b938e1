#include "passes/open_group.hpp"

#include <algorithm>
#include <unordered_map>

namespace pinion::compiler {
namespace {

bool join(const ir::Dataflow& graph, const plan::Target& target, OpenGroup& map, OpenGroup& tree) {
  const auto arguments = [](const OpenGroup& group) {
    return std::ssize(group.loaded) + std::ssize(group.stored);
  };
  if (!std::ranges::all_of(map.stored, [&](NodeId id) { return is_term_of(tree, graph[id]); }) ||
      arguments(map) + arguments(tree) > target.max_buffer_arguments ||
      map.instructions + tree.instructions > most_instructions ||
      std::cmp_greater(map.planes + tree.planes, kernels::max_reduction_stores))
    return false;
  tree.members.merge(map.members);
  tree.loaded.insert(map.loaded.begin(), map.loaded.end());
  tree.instructions += map.instructions;
  tree.planes += map.planes;
  std::ranges::copy(std::exchange(map.stored, {}), std::back_inserter(tree.stored));
  return true;
}

}  // namespace

bool is_term_of(const OpenGroup& tree, const ir::Node& node) {
  return tree.terms == node.type.grid && is_small_tensor(node.type) && !node.reduction && !node.call &&
         kernels::register_for(node).interleaved == 1;
}

void join_maps_to_trees(const ir::Dataflow& graph, const plan::Target& target,
                        std::vector<OpenGroup>& groups) {
  std::map<std::pair<int, NodeId>, OpenGroup*> tree_that_loads;
  std::unordered_map<NodeId, const OpenGroup*> map_that_stores;
  for (OpenGroup& group : groups) {
    for (const NodeId id : group.loaded) {
      if (group.terms == graph[id].type.grid) tree_that_loads[{group.depth, id}] = &group;
    }
    for (const NodeId id : group.stored) {
      if (!group.terms && !group.call && !graph[id].reduction) map_that_stores[id] = &group;
    }
  }
  std::set<const OpenGroup*> stages;
  for (const OpenGroup& group : groups) {
    for (const NodeId id : group.loaded) {
      if (map_that_stores.contains(id) && map_that_stores.at(id)->shapes == group.shapes)
        stages.insert({&group, map_that_stores.at(id)});
    }
  }
  for (OpenGroup& map : groups) {
    for (const NodeId id : map.loaded) {
      const auto tree = tree_that_loads.find({map.depth, id});
      if (tree != tree_that_loads.end() && !stages.contains(&map) && join(graph, target, map, *tree->second))
        break;
    }
  }
}

}  // namespace pinion::compiler
