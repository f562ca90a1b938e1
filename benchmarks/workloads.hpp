#pragma once

#include <pinion/pinion.hpp>
#include <string>
#include <vector>

#include "openmp_loops.hpp"

namespace pinion::bench {

struct Model {
  std::string name;
  std::vector<std::string> fields;
  /// Gives the states their rules, as a user would write them.
  void (*feed_back)(const std::vector<Field>& states, Border border);
  void (*loop)(const Grid& grid, const float* const* fields, float* const* next);
};

struct Workload {
  std::string name;
  Model model;
  Grid grid;
  int steps = 0;  ///< In one timed run.
};

/// At the sizes for a GPU or for a CPU.
std::vector<Workload> workloads(bool for_cpu);

/// From 0.2 to 0.5, by a hash of the position that peers.py repeats.
std::vector<float> initial_values(const Grid& grid, std::size_t field);

}  // namespace pinion::bench
