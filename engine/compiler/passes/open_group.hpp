#pragma once

#include <tuple>

#include "passes/partition.hpp"

namespace pinion::compiler {

/// A domain and a reduction, which the nodes that one kernel stores have in common.
using Shapes = std::tuple<std::vector<std::int64_t>, std::vector<std::int64_t>, ir::Op, ir::Order,
                          std::uint32_t, std::int64_t>;

/// A group while the nodes are being divided.
struct OpenGroup : Group {
  int depth = 0;
  Shapes shapes;
  std::set<NodeId> loaded;
  std::int64_t instructions = 0;
  std::int64_t planes = 0;
  /// The grid on which it can store fields beside its totals.
  std::optional<Shape> terms;
};

/// Whether the group is a tree that can store the node beside its totals.
bool is_term_of(const OpenGroup& tree, const ir::Node& node);

/// A map and a tree at one depth that read the same large field do so once. A map that follows or precedes
/// another stays free to join that in a pipeline.
void join_maps_to_trees(const ir::Dataflow& graph, const plan::Target& target,
                        std::vector<OpenGroup>& groups);

}  // namespace pinion::compiler
