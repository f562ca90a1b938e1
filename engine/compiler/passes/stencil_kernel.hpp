#pragma once

#include <optional>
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

}  // namespace pinion::compiler
