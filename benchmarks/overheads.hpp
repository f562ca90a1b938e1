#pragma once

#include <nlohmann/json.hpp>

#include "workloads.hpp"

namespace pinion::bench {

/// Gives the drivers a cache that `measure_startup` can empty. It must come before the first OpenCL call.
void use_own_driver_caches();

/// A tiny machine. While it lives, other machines pay for neither a context nor the driver's start-up.
Machine start_driver(Options options);

/// Times from `compile` to the end of the first step: with an empty cache, then with the one that this left.
nlohmann::json measure_startup(const Workload& workload, Options options);

/// Times `step(1)` on a tiny graph, in turn with the driver's own launch and wait.
nlohmann::json measure_single_steps(const Options& options, int runs);

}  // namespace pinion::bench
