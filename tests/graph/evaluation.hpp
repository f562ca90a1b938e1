#pragma once

#include <array>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "ir/access.hpp"
#include "ir/check.hpp"
#include "pinion/interpreter.hpp"
#include "pinion/ops.hpp"
#include "support/checks.hpp"

namespace pinion::testing {

inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr std::array elements{Element::Float32, Element::Float64};

inline Array floats(Shape grid, Shape tensor, std::vector<float> values) {
  return {std::move(grid), std::move(tensor), std::move(values)};
}
inline Array floats(Shape grid, std::vector<float> values) { return {std::move(grid), std::move(values)}; }
inline Array doubles(Shape grid, std::vector<double> values) { return {std::move(grid), std::move(values)}; }
/// A 1-D array.
inline Array row(const std::vector<float>& values) { return {{values.size()}, values}; }

/// What the interpreter gives for `field` at step 0. The graph must also pass the check of a restored one.
inline Array value_of(Graph& graph, const Field& field) {
  const ir::Dataflow& dataflow = *ir::Access::graph(graph);
  const std::string name = "value " + std::to_string(dataflow.named.size());
  graph.probe(name, field);
  ir::check(dataflow);
  return Interpreter(graph).read(name);
}

/// Makes the step count of a graph that has one start from `step`, which a test could not reach by stepping.
inline void start_clock_at(Graph& graph, std::uint64_t step) {
  const std::vector words = {static_cast<std::int32_t>(step), static_cast<std::int32_t>(step >> 32)};
  const ir::NodeId start = ir::Access::node(graph.constant(Array({}, {2}, words)));
  ir::Dataflow& dataflow = *ir::Access::graph(graph);
  dataflow.nodes[dataflow.clock.value()].initial = start;
}

/// A fixture for literal cases on one graph.
class GraphTest : public ::testing::Test {
 protected:
  ::testing::AssertionResult gives(const Field& field, const Array& expected) {
    return same_bits(value_of(g, field), expected);
  }

  Graph g;
};

}  // namespace pinion::testing
