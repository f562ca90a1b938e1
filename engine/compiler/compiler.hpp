#pragma once

#include "pinion/compiler_options.hpp"
#include "plan.hpp"

namespace pinion::compiler {

/// Runs the passes. The plan's node ids are those of `graph`.
plan::Plan make_plan(const ir::Dataflow& graph, const plan::Target& target, const CompilerOptions& options);

}  // namespace pinion::compiler
