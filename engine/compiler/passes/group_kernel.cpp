#include <algorithm>

#include "passes/inliner.hpp"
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
  // A tree may store some of its terms as well.
  const ir::Node& leader = graph[*std::ranges::max_element(
      group.stored, {}, [&](NodeId id) { return graph[id].reduction.has_value(); })];
  kernel.domain = domain_of(leader.type);
  kernel.reduction = kernel_reduction(leader);
  kernel.schedule.scheme = kernels::scheme_for(kernel.reduction);
  ir::Builder builder(kernel.extents());

  Inliner inliner(graph, group.members, draft, builder);
  Values results;
  for (const NodeId id : group.stored) {
    std::int64_t plane = 0;
    const std::optional<ir::Reduction>& reduction = graph[id].reduction;
    for (const Values& position :
         plane_positions(builder, graph[id], (reduction ? kernel.domain : kernel.extents()).rank())) {
      kernel.stores.push_back(
          {.output = static_cast<std::uint32_t>(kernel.outputs.size()),
           .plane = plane++,
           .combine = ir::is_tree(reduction) ? std::optional(reduction->combine) : std::nullopt});
      for (const ir::Value result : inliner.results_of(id, position)) results.push_back(result);
    }
    kernel.outputs.push_back(kernels::register_for(graph[id]));
  }
  kernel.body = builder.finish(results);
  return draft;
}

}  // namespace pinion::compiler
