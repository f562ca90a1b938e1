#pragma once

#include "compilation.hpp"

namespace pinion::compiler {

// Each pass keeps every bit of every result. Some have a plain form that runs when they are switched off.

/// Writes small serial reductions out, so that a small convolution is a stencil like any other.
void unroll(Compilation& compilation);
/// Turns loads of known numbers into literals, and does the exact arithmetic on them.
void fold_constants(Compilation& compilation);
/// Points all uses of equal nodes at the first.
void share_common_subexpressions(Compilation& compilation);
/// Computes a total of the states while the step before writes them, which saves reading them once more.
void carry_reductions(Compilation& compilation);
/// Drops the nodes that no state or probe needs.
void remove_dead_code(Compilation& compilation);
/// Marks what does not change between steps, where keeping it is cheaper than computing it again.
void hoist(Compilation& compilation);

/// Makes the plan's sections, with as much in each kernel as pays.
void group(Compilation& compilation);
void group_singly(Compilation& compilation);

/// Joins chains of stencils into kernels that keep the stages on chip, where that beats storing them.
void fuse_pipelines(Compilation& compilation);

/// Adds kernels that advance several steps in one launch, if the states are read only nearby.
void fuse_through_time(Compilation& compilation);
void step_singly(Compilation& compilation);

/// Shapes the remaining kernels for the device, and prints them all.
void schedule(Compilation& compilation);
void schedule_plainly(Compilation& compilation);

/// Lets results whose lifetimes do not overlap share a buffer.
void reuse_buffers(Compilation& compilation);

}  // namespace pinion::compiler
