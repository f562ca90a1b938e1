#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pinion/device.hpp"

namespace pinion {

/// A driver refused to build a program. The message ends with the driver's log.
class BuildError : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

struct ContextInfo {
  unsigned device_count = 0;
  unsigned reference_count = 0;
};

struct ProgramInfo {
  std::string kernel_name;
  std::string source;
  std::string build_options;
  std::string build_log;
  double build_seconds = 0;
  bool from_cache = false;  ///< From the disk, or shared with another machine.
};

struct KernelInfo {
  std::string name;
  unsigned argument_count = 0;
  std::array<std::size_t, 3> work_group_size{};
  std::size_t max_work_group_size = 0;
  std::uint64_t local_memory_bytes = 0;
  std::uint64_t private_memory_bytes = 0;
};

struct BufferInfo {
  std::string holds;
  std::size_t bytes = 0;
  unsigned reference_count = 0;
};

enum class EventStatus : std::uint8_t { Queued, Submitted, Running, Complete, Failed };

struct EventInfo {
  bool is_kernel_launch = false;
  EventStatus status = EventStatus::Queued;
};

/// What the driver says of a machine's objects. `programs` and `kernels` are in the order of `explain`.
struct RuntimeInfo {
  ContextInfo context;
  std::vector<ProgramInfo> programs;
  std::vector<KernelInfo> kernels;
  std::vector<BufferInfo> buffers;
  std::optional<EventInfo> last_step;  ///< The last launch of the latest `step`.
};

/// Called as each program finishes building: from a worker thread, one call at a time.
using BuildCallback = std::function<void(const ProgramInfo&)>;

struct LiveObject {
  const void* handle = nullptr;
  std::string_view type_name;    ///< Such as `cl_mem`.
  unsigned reference_count = 0;  ///< When the report began; it may include the driver's own references.
};

/// Calls back for each OpenCL object that Pinion holds in this process.
void report_live_objects(const std::function<void(const LiveObject&)>& callback);

}  // namespace pinion
