#pragma once

#include <string>
#include <vector>

#include "models.hpp"

namespace pinion::bench {

/// A model at one size.
struct Workload {
  std::string name;
  std::string group;  ///< `core`, `further` or `extra`. The first two each have a geometric mean.
  const Model* model = nullptr;
  Shape grid;
  Border border = Border::Cyclic;
  int steps = 0;      ///< In one timed run.
  double target = 0;  ///< The speed-up over the faster peer that we aim for; 0 if there is none.

  Graph graph() const { return graph_of(*model, grid, border); }
};

/// At the sizes for a GPU or for a CPU, with every side times `scale`.
std::vector<Workload> workloads(bool for_cpu, double scale = 1);

}  // namespace pinion::bench
