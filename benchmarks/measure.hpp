#pragma once

#include <nlohmann/json.hpp>

#include "workloads.hpp"

namespace pinion::bench {

/// Times the workload under default options, and on a CPU the OpenMP loop in turn with it. Throws unless
/// every timed run gives the loop's bits.
nlohmann::json measure(const Workload& workload, const Options& options, int runs);

}  // namespace pinion::bench
