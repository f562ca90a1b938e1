#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "pinion/error.hpp"

namespace pinion {

/// No device suits, or a driver call failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

enum class DeviceType : std::uint8_t { Default, Cpu, Gpu, Accelerator, All };

struct PlatformInfo {
  std::string name;
  std::string vendor;
  std::string version;
  std::vector<std::string> extensions;
};

struct DeviceInfo {
  std::size_t index = 0;  ///< The position among the devices of all platforms.
  DeviceType type = DeviceType::Cpu;
  std::string name;
  std::string vendor;
  std::string version;
  std::string driver_version;
  PlatformInfo platform;
  unsigned compute_units = 0;
  unsigned clock_mhz = 0;
  unsigned float_vector_width = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t max_buffer_bytes = 0;
  std::uint64_t local_memory_bytes = 0;
  std::size_t max_work_group_size = 0;
  std::size_t max_argument_bytes = 0;
  bool shares_host_memory = false;
  bool has_float64 = false;
  bool has_float32_denormals = false;
  bool has_correctly_rounded_divide_sqrt = false;
  std::vector<std::string> extensions;
};

/// The devices of a type on every platform. `Default` gives the best GPU, else the CPU. May be empty.
std::vector<DeviceInfo> list_devices(DeviceType type = DeviceType::All);

/// The best device that `choice` names: a type (`default`, `cpu`, `gpu`, `accelerator`, `all`), an index or
/// part of a name. An empty choice means `PINION_DEVICE`, else `default`.
DeviceInfo find_device(const std::string& choice = "");

std::string to_string(DeviceType type);

}  // namespace pinion
