#include "passes/partition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "passes/open_group.hpp"

namespace pinion::compiler {
namespace {

/// Picking one plane out of interleaved ones.
constexpr std::int64_t interleaved_load_cost = 16;
constexpr double most_repeats = 1 << 20;

/// Walks from the results towards the sources, so that all of a node's readers are placed when its turn
/// comes. Groups are layered by their distance from the results and read only deeper ones, so no cycle can
/// form.
class Partitioner {
 public:
  Partitioner(const ir::Dataflow& graph, const std::vector<NodeId>& nodes, const std::set<NodeId>& roots,
              const plan::Target& target, bool fuse)
      : graph_(graph), target_(target), fuse_(fuse) {
    for (const NodeId id : nodes) {
      costs_[id] = cone_cost(graph[id], [&](NodeId input) {
        const ir::Node& source = graph[input];
        // One number serves all the points of a work-item.
        if (source.type.count() == 1 && graph[id].type.grid.count() > 1) return std::int64_t{0};
        if (costs_.contains(input) && !source.reduction && !source.call && !roots.contains(input))
          return costs_.at(input);
        return kernels::register_for(source).interleaved > 1 ? interleaved_load_cost : cached_load_cost;
      });
    }
  }

  void place(NodeId id, bool is_root) {
    Uses uses = std::move(uses_[id]);
    uses_.erase(id);
    if (graph_[id].call) return place_call(id, uses);
    if (uses.empty()) return store(id, uses, "nothing is left to compute after it");
    if (is_root && fuse_ && !graph_[id].reduction) {
      // A result that is cheap to compute again need not hold its readers back.
      const std::size_t home = open_group(id, 0);
      Uses with_store = uses;
      with_store[home].sites.insert(own_point);
      with_store[home].repeats = std::max(with_store[home].repeats, 1.0);
      if (!why_stored(id, with_store)) {
        compute_in(id, with_store);
        return mark_stored(id, home, "nothing is left to compute after it");
      }
    }
    const std::optional<std::string> reason = why_stored(id, uses);
    if (!reason && !is_root) return compute_in(id, uses);
    store(id, uses, reason.value_or(fmt::format("later kernels read {}", ir::describe(graph_[id]))));
  }

  std::vector<Group> finish() {
    if (fuse_) join_maps_to_trees(graph_, target_, groups_);
    std::multimap<int, Group*, std::greater<>> deepest_first;
    for (OpenGroup& group : groups_) {
      std::ranges::sort(group.stored);
      if (!group.stored.empty()) deepest_first.emplace(group.depth, &group);
    }
    std::vector<Group> groups;
    for (const auto& [depth, group] : deepest_first) groups.push_back(std::move(*group));
    return groups;
  }

 private:
  /// Names one chain of index maps from a group's own point to a node.
  using Site = std::size_t;
  static constexpr Site own_point = 0;

  struct Use {
    std::set<Site> sites;
    /// How often each of the node's points is computed at each site. It is below 1 if its readers skip some.
    double repeats = 0;
  };
  using Uses = std::map<std::size_t, Use>;
  Shapes shapes_of(NodeId id) const {
    const ir::Reduction reduction = kernel_reduction(graph_[id]).value_or(ir::Reduction{});
    return {domain_of(graph_[id].type).extents(),
            reduction.extents.extents(),
            reduction.order == ir::Order::Tree ? ir::Op::Add : reduction.combine,  // A tree can mix them.
            reduction.order,
            reduction.axis,
            reduction.segment};
  }

  std::int64_t planes_of(NodeId id) const { return planes_at_a_point(graph_[id].type); }

  std::int64_t instructions(NodeId id, const Use& use) const {
    return std::ssize(graph_[id].body.code) * std::ssize(use.sites) * planes_of(id);
  }

  /// Whether the group stays within its limits with the node as a member and as one more output.
  bool has_room(const OpenGroup& group, NodeId id, const Use& use) const {
    const auto added =
        std::ranges::count_if(graph_[id].inputs(), [&](NodeId in) { return !group.loaded.contains(in); });
    return std::ssize(group.loaded) + std::ssize(group.stored) + added + 1 <= target_.max_buffer_arguments &&
           group.instructions + instructions(id, use) <= most_instructions &&
           (!(graph_[id].reduction || group.terms) ||
            std::cmp_less_equal(group.planes + planes_of(id), kernels::max_reduction_stores));
  }

  std::optional<std::string> why_stored(NodeId id, const Uses& uses) const {
    const ir::Node& node = graph_[id];
    if (!fuse_) return "grouping is switched off";
    if (node.reduction) return fmt::format("{} must be complete before it is read", ir::describe(node));
    double evaluations = 0;
    for (const auto& [group, use] : uses) {
      if (groups_[group].call)
        return fmt::format("{} reads it from memory", ir::describe(graph_[*groups_[group].call]));
      if (!has_room(groups_[group], id, use))
        return "the next kernel has as many arguments or instructions as it can take";
      evaluations += std::ssize(use.sites) * use.repeats;
    }
    // A 0-D value is computed once by each work-item, beside whatever it feeds.
    const double extra = node.type.grid.rank() == 0 && is_small_tensor(node.type)
                             ? std::min(evaluations - 1, 1.0)
                             : evaluations - 1;
    // At worst its inputs are stored in its place.
    const std::int64_t from_memory = cone_cost(node, [](NodeId) { return cached_load_cost; });
    if (extra * std::min(costs_.at(id), from_memory + round_trip_cost) <= round_trip_cost)
      return std::nullopt;
    return fmt::format("storing {} costs less than computing it {:.3g} times over", ir::describe(node),
                       evaluations);
  }

  /// A group at `depth` that can store the node.
  std::size_t open_group(NodeId id, int depth) {
    const auto [entry, is_new] = newest_.try_emplace({depth, shapes_of(id)}, groups_.size());
    if (!is_new && fuse_ && has_room(groups_[entry->second], id, {{own_point}})) return entry->second;
    OpenGroup& group = groups_.emplace_back();
    group.depth = depth;
    group.shapes = shapes_of(id);
    if (reduces_large_grid(graph_[id], target_)) group.terms = graph_[id].reduction->extents;
    return entry->second = groups_.size() - 1;
  }

  int deepest_of(const Uses& uses) const {
    int deepest = -1;
    for (const auto& [group, use] : uses) deepest = std::max(deepest, groups_[group].depth);
    return deepest;
  }

  void place_call(NodeId id, const Uses& uses) {
    const ir::Call& call = *graph_[id].call;
    if (call.routine == ir::Routine::Result) {
      uses_[call.operands[0]].insert(uses.begin(), uses.end());
      later_results_[call.operands[0]].push_back(id);
      return;
    }
    const int depth = deepest_of(uses) + 1;
    OpenGroup& group = groups_.emplace_back();
    group.depth = depth;
    group.call = id;
    group.stored = later_results_[id];
    group.stored.push_back(id);
    for (const NodeId operand : call.operands) {
      if (costs_.contains(operand)) uses_[operand][groups_.size() - 1];
    }
  }

  void store(NodeId id, const Uses& uses, const std::string& reason) {
    const int deepest = deepest_of(uses);
    const auto is_deepest = [&](const auto& entry) { return groups_[entry.first].depth == deepest; };
    std::optional<std::size_t> home;
    if (fuse_ && !graph_[id].reduction && std::ranges::count_if(uses, is_deepest) == 1) {
      // Its first reader can store it on the way, if it needs it only at its own point.
      const auto& [group, use] = *std::ranges::find_if(uses, is_deepest);
      if ((groups_[group].shapes == shapes_of(id) || is_term_of(groups_[group], graph_[id])) &&
          use.sites == std::set{own_point} && has_room(groups_[group], id, use))
        home = group;
    }
    if (!home) home = open_group(id, deepest + 1);
    compute_in(id, {{*home, Use{{own_point}, 1}}});
    mark_stored(id, *home, reason);
  }

  void mark_stored(NodeId id, std::size_t home, const std::string& reason) {
    OpenGroup& group = groups_[home];
    if (group.stored.empty()) group.ends_because = reason;
    group.stored.push_back(id);
    group.planes += planes_of(id);
  }

  void compute_in(NodeId id, const Uses& uses) {
    for (const auto& [number, use] : uses) {
      OpenGroup& group = groups_[number];
      group.members.insert(id);
      group.loaded.erase(id);
      group.instructions += instructions(id, use);
      for (const ir::Instruction& instruction : graph_[id].body.code) {
        if (instruction.op != ir::Op::Load) continue;
        const auto input = static_cast<NodeId>(instruction.data[0]);
        group.loaded.insert(input);
        if (costs_.contains(input)) follow_load(id, instruction, use, uses_[input][number]);
      }
    }
  }

  /// Adds the sites at which `load`, in a reader computed as in `from`, reads its source.
  void follow_load(NodeId reader, const ir::Instruction& load, const Use& from, Use& to) {
    const ir::Node& node = graph_[reader];
    const FieldType& source = graph_.nodes[load.data[0]].type;
    const Shape source_domain = domain_of(source);
    // A small tensor is computed whole, so only the grid's indices tell sites apart.
    ir::Values indices = load.args;
    if (is_small_tensor(source)) indices.resize(source.grid.rank());

    const bool is_scatter = ir::has_order(node.reduction, ir::Order::Scatter);
    const bool follows_terms = is_scatter || ir::is_tree(node.reduction);
    bool is_own = source_domain == (follows_terms ? node.reduction->extents : domain_of(node.type));
    for (std::size_t axis = 0; axis < indices.size(); ++axis) {
      is_own = is_own &&
               (source.axes()[axis] == 1 ||
                ir::is_axis(node.body[indices[axis]], axis + (follows_terms ? node.type.axes().rank() : 0)));
    }
    for (const Site site : from.sites) {
      to.sites.insert(is_own || indices.empty()
                          ? site
                          : sites_.try_emplace({site, reader, indices}, sites_.size() + 1).first->second);
    }
    const double points = static_cast<double>(is_scatter ? 1 : domain_of(node.type).count()) *
                          static_cast<double>(node.reduction ? node.reduction->extents.count() : 1);
    const double repeats = from.repeats * points / static_cast<double>(source_domain.count());
    to.repeats = std::max(to.repeats, std::min(repeats, most_repeats));
  }

  const ir::Dataflow& graph_;
  const plan::Target& target_;
  bool fuse_;
  std::unordered_map<NodeId, std::int64_t> costs_;
  std::unordered_map<NodeId, Uses> uses_;
  std::unordered_map<NodeId, std::vector<NodeId>> later_results_;
  std::map<std::tuple<Site, NodeId, ir::Values>, Site> sites_;
  std::vector<OpenGroup> groups_;
  std::map<std::pair<int, Shapes>, std::size_t> newest_;
};

}  // namespace

Shape domain_of(const FieldType& type) {
  if (!is_small_tensor(type)) return concatenate(type.tensor, type.grid);
  return type.grid.rank() == 0 ? Shape{1} : type.grid;
}

bool reduces_large_grid(const ir::Node& node, const plan::Target& target) {
  return ir::is_tree(node.reduction) && domain_of(node.type) == Shape{1} &&
         ir::tree::block_count(node.reduction->extents) >= std::max(2, target.compute_units);
}

std::optional<ir::Reduction> kernel_reduction(const ir::Node& node) {
  std::optional<ir::Reduction> reduction = node.reduction;
  if (!ir::has_order(reduction, ir::Order::Scan)) return reduction;
  const std::size_t grid_rank = node.type.grid.rank();
  reduction->axis += reduction->axis < grid_rank ? domain_of(node.type).rank() - grid_rank : -grid_rank;
  return reduction;
}

std::vector<Group> partition(const ir::Dataflow& graph, const std::vector<NodeId>& nodes,
                             const std::set<NodeId>& roots, const plan::Target& target, bool fuse) {
  Partitioner partitioner(graph, nodes, roots, target, fuse);
  for (auto id = nodes.rbegin(); id != nodes.rend(); ++id) partitioner.place(*id, roots.contains(*id));
  return partitioner.finish();
}

}  // namespace pinion::compiler
