#pragma once

#include <cstdint>

#include "pinion/device.hpp"

namespace pinion::runtime {

/// The bytes a second that a copy reads and writes, measured once for each device on memory of its own. It is
/// 0 if there is no room for that beside the `bytes_in_use`.
double copy_bandwidth(const DeviceInfo& device, std::uint64_t bytes_in_use);

}  // namespace pinion::runtime
