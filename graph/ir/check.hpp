#pragma once

#include <span>

#include "ir/dataflow.hpp"

namespace pinion::ir {

/// Something that an expression can load.
struct Loadable {
  Element element = Element::Float32;
  Shape extents;
};

// These guard against IR from a file: they throw unless it is well typed and every load is provably in range.

/// `carried` gives the type of each store of a stencil kernel, and is empty for any other expression.
void check(const Expression& expression, const Shape& extents, std::span<const Loadable> sources,
           std::span<const Scalar> carried = {});
/// `axes` are those of the result.
void check(const Reduction& reduction, const Shape& axes);
void check(const Dataflow& graph);

/// What a variant of a user's kernel should have and lacks; nothing if it is sound.
std::optional<std::string> unmet_rule(const KernelVariant& variant);

}  // namespace pinion::ir
