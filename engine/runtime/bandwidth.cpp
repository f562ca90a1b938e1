#include "bandwidth.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>

#include "programs.hpp"
#include "stopwatch.hpp"

namespace pinion::runtime {
namespace {

// For each of the two buffers. Smaller ones would measure a cache.
constexpr std::uint64_t most_bytes = 256 << 20;
constexpr std::uint64_t fewest_bytes = 64 << 20;

/// A CPU driver's own copy command runs on one core.
constexpr const char* source = R"(kernel void pinion_copy(global const uint4* from, global uint4* to) {
  to[get_global_id(0)] = from[get_global_id(0)];
})";

double measure(const DeviceInfo& device, std::uint64_t bytes) try {
  const auto context = shared_context(device);
  const Tracked queue(cl::CommandQueue(**context, device_handle(device)));
  const BuiltProgram built = build_aside(**context, device, {"pinion_copy", source});
  Tracked kernel(cl::Kernel(**built.program, built.info.kernel_name.c_str()));
  const Tracked from(cl::Buffer(**context, CL_MEM_READ_WRITE, bytes));
  const Tracked to(cl::Buffer(**context, CL_MEM_READ_WRITE, bytes));
  // Pages that were never written may all be the same one.
  queue->enqueueFillBuffer(*from, cl_uint4{{1, 2, 3, 4}}, 0, bytes);
  kernel->setArg(0, *from);
  kernel->setArg(1, *to);
  const auto copy = [&](bool) {
    queue->enqueueNDRangeKernel(*kernel, cl::NullRange, bytes / sizeof(cl_uint4),
                                std::bit_floor(std::min<std::size_t>(256, device.max_work_group_size)));
  };
  return 2.0 * bytes / time_in_turns(*queue, {{copy}})[0];
} catch (const cl::Error&) {
  return 0;
}

}  // namespace

double copy_bandwidth(const DeviceInfo& device, std::uint64_t bytes_in_use) {
  static std::mutex mutex;
  static std::map<std::size_t, double> by_device;
  const std::scoped_lock lock(mutex);
  double& known = by_device[device.index];
  const std::uint64_t room = device.memory_bytes - std::min(device.memory_bytes, bytes_in_use);
  for (std::uint64_t bytes = std::bit_floor(std::min({most_bytes, room / 4, device.max_buffer_bytes}));
       known == 0 && bytes >= fewest_bytes; bytes /= 2)
    known = measure(device, bytes);
  return known;
}

}  // namespace pinion::runtime
