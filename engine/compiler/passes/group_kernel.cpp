#include <algorithm>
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

/// Writes each member at each position at which it is needed, once, and without recursion.
class Inliner {
 public:
  Inliner(const ir::Dataflow& graph, const Group& group, Draft& draft, ir::Builder& builder)
      : graph_(graph), group_(group), draft_(draft), builder_(builder) {}

  const Values& results_of(NodeId id, const Values& position) {
    for (wanted_ = {{id, position}}; !wanted_.empty();) {
      if (written_.contains(wanted_.back())) {
        wanted_.pop_back();
      } else {
        attempt(Instance(wanted_.back()));
      }
    }
    return written_.at({id, position});
  }

 private:
  using Instance = std::pair<NodeId, Values>;
  static constexpr NodeId stand_in = UINT32_MAX;

  /// If members that it reads are not yet written, asks for them and goes on with a stand-in. An index that
  /// is computed from one is known only at a later attempt.
  void attempt(const Instance& instance) {
    const auto waiting = std::ssize(wanted_);
    Values results = builder_.splice(
        graph_[instance.first].body, instance.second, [&](NodeId source, ir::Scalar type, const Values& at) {
          if (!group_.members.contains(source)) return draft_.load(builder_, graph_, source, at);
          if (const auto found = written_.find({source, at}); found != written_.end())
            return found->second[0];
          if (std::ranges::none_of(at, [&](ir::Value index) { return needs_stand_in(index); }))
            wanted_.emplace_back(source, at);
          return builder_.load(stand_in, type, {builder_.index(stand_ins_++)});
        });
    std::reverse(wanted_.begin() + waiting, wanted_.end());
    if (std::ssize(wanted_) == waiting) written_.emplace(instance, std::move(results));
  }

  bool needs_stand_in(ir::Value value) {
    while (needs_stand_in_.size() <= value) {
      const auto& [op, type, args, data] = builder_[static_cast<ir::Value>(needs_stand_in_.size())];
      needs_stand_in_.push_back(
          (op == ir::Op::Load && data[0] == stand_in) ||
          std::ranges::any_of(args, [&](ir::Value arg) { return needs_stand_in_[arg]; }));
    }
    return needs_stand_in_[value];
  }

  const ir::Dataflow& graph_;
  const Group& group_;
  Draft& draft_;
  ir::Builder& builder_;
  std::map<Instance, Values> written_;
  std::vector<Instance> wanted_;
  std::vector<bool> needs_stand_in_;
  std::int64_t stand_ins_ = 0;
};

}  // namespace

Draft group_kernel(const ir::Dataflow& graph, const Group& group) {
  Draft draft{.outputs = group.stored};
  kernels::Kernel& kernel = draft.kernel;
  kernel.domain = domain_of(graph[group.stored[0]].type);
  kernel.reduction = kernel_reduction(graph[group.stored[0]]);
  kernel.schedule.scheme = kernels::scheme_for(kernel.reduction);
  ir::Builder builder(kernel.extents());

  Inliner inliner(graph, group, draft, builder);
  Values results;
  for (const NodeId id : group.stored) {
    std::int64_t plane = 0;
    for (const Values& position : plane_positions(builder, graph[id], kernel.domain.rank())) {
      kernel.stores.push_back(
          {.output = static_cast<std::uint32_t>(kernel.outputs.size()), .plane = plane++});
      for (const ir::Value result : inliner.results_of(id, position)) results.push_back(result);
    }
    kernel.outputs.push_back(kernels::register_for(graph[id]));
  }
  kernel.body = builder.finish(results);
  return draft;
}

}  // namespace pinion::compiler
