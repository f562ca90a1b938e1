#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <ostream>

namespace pinion::runtime {

enum class Durability : std::uint8_t {
  SurvivesKill,
  SurvivesPowerLoss,  ///< Syncs the file and its folder too.
};

/// Has `write` fill a temporary file beside `path`, then renames it. If anything fails, `path` is untouched
/// and the error names it and the cause.
void write_atomically(const std::filesystem::path& path, Durability durability,
                      const std::function<void(std::ostream&)>& write);

}  // namespace pinion::runtime
