#pragma once

#include <cstdint>

#include "ir/expression.hpp"

namespace pinion::ir {

/// What Cast and every later op mean. A double holds any scalar exactly; `type` is that of the result.
double evaluate(Op op, Scalar type, double a, double b = 0, double c = 0);

/// What Fold means.
std::int64_t fold_index(std::int64_t index, std::int64_t extent, Border border);

}  // namespace pinion::ir
