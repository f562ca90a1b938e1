#include <map>

#include "passes/partition.hpp"

namespace pinion::compiler {
namespace {

using ir::Values;

/// The positions, in the node's own axes, of the planes that one point of the kernel stores.
std::vector<Values> plane_positions(ir::Builder& builder, const ir::Node& node, std::size_t domain_rank) {
  const FieldType& type = node.type;
  const bool is_small = is_small_tensor(type);
  std::vector<Values> positions;
  for (std::int64_t plane = 0; plane < planes_at_a_point(type); ++plane) {
    Values& position = positions.emplace_back(builder.axes(domain_rank - type.grid.rank(), type.grid.rank()));
    const Values tensor =
        is_small ? builder.indices(type.tensor, plane) : builder.axes(0, type.tensor.rank());
    const Values reduced = builder.axes(domain_rank, node.reduction ? node.reduction->extents.rank() : 0);
    position.insert(position.end(), tensor.begin(), tensor.end());
    position.insert(position.end(), reduced.begin(), reduced.end());
  }
  return positions;
}

}  // namespace

Draft group_kernel(const ir::Dataflow& graph, const Group& group) {
  Draft draft{.outputs = group.stored};
  kernels::Kernel& kernel = draft.kernel;
  kernel.domain = domain_of(graph[group.stored[0]].type);
  kernel.reduction = kernel_reduction(graph[group.stored[0]]);
  kernel.schedule.scheme = kernels::scheme_for(kernel.reduction);
  ir::Builder builder(kernel.extents());

  // One walk towards the sources finds where each member is needed, and one back computes it there. Neither
  // recurses.
  std::map<NodeId, std::map<Values, Values>> instances;
  for (const NodeId id : group.stored) {
    for (const Values& position : plane_positions(builder, graph[id], kernel.domain.rank()))
      instances[id][position];
  }
  for (auto id = group.members.rbegin(); id != group.members.rend(); ++id) {
    for (const auto& [position, results] : instances[*id]) {
      builder.splice(graph[*id].body, position, [&](NodeId source, ir::Scalar type, const Values& at) {
        if (group.members.contains(source)) instances[source][at];
        return builder.literal(type, 0);
      });
    }
  }
  for (auto& [id, needed] : instances) {
    for (auto& [position, results] : needed) {
      results = builder.splice(graph[id].body, position, [&](NodeId source, ir::Scalar, const Values& at) {
        return group.members.contains(source) ? instances.at(source).at(at)[0]
                                              : draft.load(builder, graph, source, at);
      });
    }
  }

  Values results;
  for (const NodeId id : group.stored) {
    std::int64_t plane = 0;
    for (const Values& position : plane_positions(builder, graph[id], kernel.domain.rank())) {
      kernel.stores.push_back(
          {.output = static_cast<std::uint32_t>(kernel.outputs.size()), .plane = plane++});
      for (const ir::Value result : instances.at(id).at(position)) results.push_back(result);
    }
    kernel.outputs.push_back(kernels::register_for(graph[id]));
  }
  kernel.body = builder.finish(results);
  return draft;
}

}  // namespace pinion::compiler
