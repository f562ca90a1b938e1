#include "opencl.hpp"

#include <map>
#include <mutex>

#include "ir/fail.hpp"

namespace pinion::runtime {
namespace {

const char* cause_of(cl_int code) {
  switch (code) {
    case CL_DEVICE_NOT_AVAILABLE: return ": the device is busy or gone";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return ": the device is out of memory";
    case CL_OUT_OF_RESOURCES: return ": the device is out of resources";
    case CL_OUT_OF_HOST_MEMORY: return ": the host is out of memory";
    default: return "";
  }
}

}  // namespace

void rethrow(const cl::Error& error) {
  fail<DeviceError>("{} failed with OpenCL error {}{}", error.what(), error.err(), cause_of(error.err()));
}

std::shared_ptr<const Tracked<cl::Context>> shared_context(const DeviceInfo& device) {
  static std::mutex mutex;
  static std::map<std::size_t, std::weak_ptr<const Tracked<cl::Context>>> contexts;
  const std::scoped_lock lock(mutex);
  auto context = contexts[device.index].lock();
  if (!context) {
    contexts[device.index] = context =
        std::make_shared<const Tracked<cl::Context>>(cl::Context(device_handle(device)));
  }
  return context;
}

}  // namespace pinion::runtime
