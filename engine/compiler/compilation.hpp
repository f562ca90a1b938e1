#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "ir/limits.hpp"
#include "pinion/compiler_options.hpp"
#include "plan.hpp"

namespace pinion::compiler {

using ir::NodeId;

/// A kernel before scheduling, with the nodes behind its registers.
struct Draft {
  kernels::Kernel kernel;
  std::vector<NodeId> inputs;
  std::vector<NodeId> outputs;

  /// The number of the input register that holds `node`, which is added if it is new.
  std::uint32_t input_for(const ir::Dataflow& graph, NodeId node);
  /// Loads `node` at indices in the graph's order: grid, then tensor.
  ir::Value load(ir::Builder& builder, const ir::Dataflow& graph, NodeId node, ir::Values indices);
};

/// The nodes behind a kernel that grouping has made, and behind its registers.
struct Origin {
  std::set<NodeId> members;
  std::vector<NodeId> inputs;
  std::vector<NodeId> outputs;
};

/// What the passes work on. Node ids never change: a pass rewrites bodies, and marks nodes or appends them.
struct Compilation {
  ir::Dataflow graph;
  const CompilerOptions& options;
  plan::Plan plan;

  std::vector<bool> live;
  /// Computed once and kept.
  std::set<NodeId> hoisted;
  /// Reductions that have become states. Their initial values follow from the other states, at any step.
  std::set<NodeId> carried;
  /// The places of sources and hoisted nodes.
  std::map<NodeId, plan::Place> homes;
  /// Buffers that matter only within one section.
  std::set<std::uint32_t> temporaries;
  /// For each node that the host reaches, the one that now stands for it.
  std::map<NodeId, NodeId> outputs;
  /// By kernel, until `drop_unused` renumbers them. Without grouping no kernel has an origin, and none is
  /// fused.
  std::map<std::uint32_t, Origin> origins;
  std::map<std::uint32_t, double> stencil_seconds;

  bool is_source(NodeId id) const { return graph[id].is_source(); }
  /// Whether stepping and probes find the node's value in memory.
  bool is_resident(NodeId id) const { return is_source(id) || hoisted.contains(id); }
  /// The next value of each changing state.
  std::vector<NodeId> rules() const;
  /// The rules, and what ports take as the machine steps.
  std::vector<NodeId> stepping_roots() const;

  /// Adds a live node to the graph.
  NodeId append(ir::Node node);
  /// The place of a resident node, which gets its buffers at the first call.
  plan::Place home(NodeId id);
  plan::Place temporary(const kernels::Register& reg);
  std::uint32_t add_kernel(kernels::Kernel kernel);
  /// Drops kernels and buffers that nothing uses.
  void drop_unused();
};

using ir::is_small_tensor;

inline std::int64_t planes_at_a_point(const FieldType& type) {
  return is_small_tensor(type) ? type.tensor.count() : 1;
}

/// Whether the node is an FFT that works in the memory of its operand, which is therefore its own.
inline bool overwrites_operand(const ir::Dataflow& graph, const ir::Node& node) {
  return node.call && node.call->routine == ir::Routine::Fft && !node.call->is_filter() &&
         graph[node.call->operands[0]].type.tensor.rank() > 0;
}

/// The longest body of a kernel: drivers take more than linear time over a long one.
inline constexpr std::int64_t most_instructions = 8000;

/// What a load costs beside arithmetic when it comes from a cache, in additions.
inline constexpr std::int64_t cached_load_cost = 2;

/// A store and a load through memory, in additions.
inline constexpr std::int64_t round_trip_cost = 48;

/// The arithmetic and loads that computing a node from the sources takes at one point, with nothing shared;
/// at most a million. `earlier` holds the same for the nodes before it.
std::int64_t cone_cost(const ir::Node& node, const std::function<std::int64_t(NodeId)>& earlier);

/// A short list of what some nodes are, for `explain`.
std::string list_nodes(const ir::Dataflow& graph, const std::vector<NodeId>& nodes);

}  // namespace pinion::compiler
