#pragma once

#include <filesystem>

#include "pinion/machine.hpp"

namespace pinion::app {

/// Throws now what a save to `path` would throw after a long run: no such folder, no permission, no space
/// for the state. It costs far less than a save, and leaves a file at `path` alone.
void expect_room_to_save(const Machine& machine, const std::filesystem::path& path);

}  // namespace pinion::app
