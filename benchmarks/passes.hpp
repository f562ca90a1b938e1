#pragma once

#include <nlohmann/json.hpp>
#include <pinion/pinion.hpp>
#include <string>
#include <vector>

namespace pinion::bench {

/// A shape of graph that can have any number of operators.
struct GraphFamily {
  std::string name;
  void (*build)(Graph& g, int operators);
};

std::vector<GraphFamily> graph_families();

/// Times the compiler's own passes, with no kernel built, on 1,000 operators, then 10,000 and 100,000. It
/// stops early where the next size would take minutes.
nlohmann::json measure_passes(const GraphFamily& family, const Options& options);

}  // namespace pinion::bench
