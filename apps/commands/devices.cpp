#include <fmt/format.h>

#include "commands/commands.hpp"
#include "pinion/device.hpp"

namespace pinion::app {
namespace {

const char* yes_or_no(bool holds) { return holds ? "yes" : "no"; }

void print_device(const DeviceInfo& device) {
  fmt::print("{}: {} ({})\n", device.index, device.name, to_string(device.type));
  fmt::print("   platform  {}, {}\n", device.platform.name, device.platform.vendor);
  fmt::print("   version   {}, driver {}\n", device.version, device.driver_version);
  fmt::print("   compute   {} units at {} MHz, work-groups up to {}\n", device.compute_units,
             device.clock_mhz, device.max_work_group_size);
  fmt::print("   memory    {} MiB, largest buffer {} MiB, local {} KiB\n", device.memory_bytes >> 20,
             device.max_buffer_bytes >> 20, device.local_memory_bytes >> 10);
  fmt::print("   numbers   float64 {}, denormals {}, correctly rounded divide and square root {}\n\n",
             yes_or_no(device.has_float64), yes_or_no(device.has_float32_denormals),
             yes_or_no(device.has_correctly_rounded_divide_sqrt));
}

}  // namespace

void show_devices(const std::string& device) {
  for (const DeviceInfo& each : list_devices()) print_device(each);
  const DeviceInfo chosen = find_device(device);
  fmt::print("chosen: {} ({})\n", chosen.index, chosen.name);
}

}  // namespace pinion::app
