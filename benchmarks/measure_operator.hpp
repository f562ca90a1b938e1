#pragma once

#include <nlohmann/json.hpp>

#include "operators.hpp"

namespace pinion::bench {

/// Times one pass of an operator on a grid of `side`, and checks samples of every timed run.
nlohmann::json measure(const OperatorCase& operation, std::int64_t side, Options options, int runs);

/// Times frames that go through a sensor, a filter and an actuator, and checks each.
nlohmann::json measure_ports(bool pipelined, std::int64_t side, const Options& options, int runs);

}  // namespace pinion::bench
