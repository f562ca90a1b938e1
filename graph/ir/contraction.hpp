#pragma once

#include "ir/dataflow.hpp"

namespace pinion::ir {

/// Forms the graph's fused multiply-adds: a sum or difference with a product of its own type on exactly one
/// side rounds once. This is part of what a graph means, so the interpreter and the compiler both start here.
/// The rule looks at the two operands alone, so no probe, pass or schedule can change a result; leaving
/// two products unfused keeps `a*b - a*b` at 0 and `+` commutative.
Dataflow contracted(Dataflow graph);

}  // namespace pinion::ir
