#pragma once

#include <string>

#include "ops/support/call.hpp"

namespace pinion {

/// `name` within the open scopes. It refuses one that is unsound or in use.
std::string new_name(const ops::Call& call, const ir::Dataflow& graph, const std::string& name);

Field named_source(const ops::Call& call, ir::Dataflow& graph, ir::Kind kind, const std::string& name,
                   const FieldType& type);

}  // namespace pinion
