#pragma once

#include <map>

#include "ir/dataflow.hpp"

namespace pinion::interpreter {

using Arrays = std::map<ir::NodeId, Array>;

// These give a node's array from those of its inputs.

Array evaluate_compute(const ir::Node& node, const Arrays& arrays);
/// Library routines are computed from their definitions, in float64.
Array evaluate_call(const ir::Node& node, const Arrays& arrays);

/// `numbers`, converted to `type`.
Array array_of(const FieldType& type, const std::vector<double>& numbers);

}  // namespace pinion::interpreter
