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
void check(const Reduction& reduction);
void check(const Dataflow& graph);

/// How many results make one term or one value.
inline std::size_t results_per_value(const std::optional<Reduction>& reduction) {
  return reduction && reduction->combine == Op::Fma ? 2 : 1;
}

}  // namespace pinion::ir
