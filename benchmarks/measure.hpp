#pragma once

#include <nlohmann/json.hpp>

#include "workloads.hpp"

namespace pinion::bench {

/// Times the workload, and on a CPU the OpenMP loop in turn with it. The row has an `error` unless every
/// timed run agrees with the loop in every cell.
nlohmann::json measure(const Workload& workload, const Options& options, int runs);

}  // namespace pinion::bench
