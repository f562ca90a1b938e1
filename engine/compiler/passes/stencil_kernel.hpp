#pragma once

#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "compilation.hpp"

namespace pinion::compiler {

/// How far from its own point the node reads, if it is no reduction and loads only 0-D fields and nearby
/// points of its own grid.
std::optional<std::int64_t> reach_of(const ir::Dataflow& graph, const ir::Node& node);

/// The body of one step for `states`, which are 0-D or lie on `grid`; or why there can be none. `nodes` are
/// all that their rules need, inputs first.
std::variant<Draft, std::string> stencil_kernel(const Compilation& compilation, const Shape& grid,
                                                const std::vector<NodeId>& states,
                                                const std::vector<NodeId>& nodes);

/// Kernels that follow each other on one grid.
struct Pipeline {
  std::set<NodeId> members;
  /// The members that those kernels store, and of these the ones that are needed afterwards.
  std::set<NodeId> between_stages;
  std::vector<NodeId> results;
};

/// One body for all the stages, if each reads the others only nearby.
std::optional<Draft> pipeline_kernel(const Compilation& compilation, const Shape& grid,
                                     const Pipeline& pipeline);

}  // namespace pinion::compiler
