#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "pinion/machine.hpp"

namespace pinion::app {

struct Saving {
  std::optional<std::filesystem::path> checkpoint;
  /// Also save at each multiple of this many steps.
  std::optional<std::int64_t> every;
};

/// Runs to the step `until` with progress on stderr, saves, and prints where the run stands.
void step_until(Machine& machine, std::uint64_t until, const Saving& saving);

}  // namespace pinion::app
