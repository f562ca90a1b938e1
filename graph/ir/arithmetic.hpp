#pragma once

#include <cstdint>

#include "ir/expression.hpp"

namespace pinion::ir {

/// What the arithmetic ops mean. A double holds any scalar exactly. `type` is that of the result, and
/// `operand` that of the last argument.
double evaluate(Op op, Scalar type, Scalar operand, double a, double b = 0, double c = 0);
/// `number` as Cast makes it.
inline double converted(Scalar type, double number) {
  return evaluate(Op::Cast, type, Scalar::Float64, number);
}

/// What Fold means.
std::int64_t fold_index(std::int64_t index, std::int64_t extent, Border border);

}  // namespace pinion::ir
