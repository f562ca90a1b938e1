#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "pinion/graph.hpp"

namespace pinion {

/// The family of kernel shapes. Each runs on any device, and is fast on its own kind.
enum class Schedules : std::uint8_t { ForDevice, Gpu, Cpu };

/// These change speed and memory, never a result.
struct CompilerOptions {
  /// Names from `pass_names`.
  std::vector<std::string> disabled_passes;
  /// Called after each pass with its name and a listing of its result.
  std::function<void(const std::string& pass, const std::string& listing)> dump;
  Schedules schedules = Schedules::ForDevice;
  /// Time steps in one launch, wherever that many fit on chip. 0 leaves it to the cost model.
  int steps_per_launch = 0;
};

/// The compiler's passes, in the order in which they run.
std::vector<std::string> pass_names();

/// The graph in Graphviz's DOT language. Feedback edges are dashed.
std::string to_dot(const Graph& graph);

}  // namespace pinion
