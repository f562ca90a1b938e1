#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compilation.hpp"

namespace pinion::compiler {

/// The nodes of one kernel. A cheap node may be a member of several groups.
struct Group {
  std::set<NodeId> members;
  /// Members with one domain and one kind of reduction, or none; beside a tree, some of its terms.
  std::vector<NodeId> stored;
  std::string ends_because;
  /// Of a library routine or a user's kernel. The group then has no members, and stores the call's results.
  std::optional<NodeId> call;
};

/// The axes that a kernel storing a field of this type iterates over, in the order of its register.
Shape domain_of(const FieldType& type);

/// Whether the node is a total over a grid with blocks enough for every compute unit, so that its kernel is
/// as good as a map for other work on that grid.
bool reduces_large_grid(const ir::Node& node, const plan::Target& target);

/// The node's reduction as its kernel has it, which numbers axes in the order of the domain.
std::optional<ir::Reduction> kernel_reduction(const ir::Node& node);

/// Divides `nodes` (inputs first) among kernels, in launch order. All of `roots` are stored; any other node
/// is computed inside its readers unless storing it is cheaper. Without `fuse`, each node is a kernel.
std::vector<Group> partition(const ir::Dataflow& graph, const std::vector<NodeId>& nodes,
                             const std::set<NodeId>& roots, const plan::Target& target, bool fuse);

/// The group's kernel, with every producer inlined at each index at which it is read.
Draft group_kernel(const ir::Dataflow& graph, const Group& group);

}  // namespace pinion::compiler
