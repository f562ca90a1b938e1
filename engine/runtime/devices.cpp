#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <iterator>
#include <sstream>
#include <tuple>

#include "ir/fail.hpp"
#include "opencl.hpp"

namespace pinion {
namespace {

struct Catalogue {
  std::vector<DeviceInfo> devices;
  std::vector<cl_device_id> handles;
};

std::vector<std::string> words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

DeviceInfo describe(const cl::Platform& platform, const cl::Device& device, std::size_t index) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  const cl_device_fp_config float32 = device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>();
  cl_bool shares_host_memory = CL_FALSE;
  device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &shares_host_memory);
  DeviceInfo info{.index = index,
                  .type = (type & CL_DEVICE_TYPE_GPU) != 0   ? DeviceType::Gpu
                          : (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::Cpu
                                                             : DeviceType::Accelerator,
                  .name = device.getInfo<CL_DEVICE_NAME>(),
                  .vendor = device.getInfo<CL_DEVICE_VENDOR>(),
                  .version = device.getInfo<CL_DEVICE_VERSION>(),
                  .driver_version = device.getInfo<CL_DRIVER_VERSION>(),
                  .platform = {platform.getInfo<CL_PLATFORM_NAME>(), platform.getInfo<CL_PLATFORM_VENDOR>(),
                               platform.getInfo<CL_PLATFORM_VERSION>(),
                               words(platform.getInfo<CL_PLATFORM_EXTENSIONS>())},
                  .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
                  .clock_mhz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>(),
                  .float_vector_width = device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(),
                  .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
                  .max_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
                  .local_memory_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
                  .max_work_group_size = std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                                  device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0)),
                  .max_argument_bytes = device.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>(),
                  .shares_host_memory = shares_host_memory == CL_TRUE,
                  .has_float32_denormals = (float32 & CL_FP_DENORM) != 0,
                  .has_correctly_rounded_divide_sqrt = (float32 & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
                  .extensions = words(device.getInfo<CL_DEVICE_EXTENSIONS>())};
  info.has_float64 = std::ranges::count(info.extensions, "cl_khr_fp64") > 0;
  return info;
}

Catalogue survey() {
  Catalogue found;
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    if (error.err() != CL_PLATFORM_NOT_FOUND_KHR) runtime::rethrow(error);
  }
  for (const cl::Platform& platform : platforms) {
    try {
      std::vector<cl::Device> devices;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
      for (const cl::Device& device : devices) {
        if (!device.getInfo<CL_DEVICE_AVAILABLE>() || !device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>())
          continue;
        found.devices.push_back(describe(platform, device, found.devices.size()));
        found.handles.push_back(device());
      }
    } catch (const cl::Error&) {
      continue;  // A driver whose hardware is absent must not hide the others' devices.
    }
  }
  return found;
}

const Catalogue& catalogue() {
  static const Catalogue instance = survey();
  return instance;
}

const DeviceInfo& best_of(const std::vector<DeviceInfo>& devices) {
  return *std::ranges::max_element(devices, {}, [](const DeviceInfo& device) {
    const bool is_gpu = device.type == DeviceType::Gpu;
    return std::tuple(is_gpu, device.type == DeviceType::Cpu, is_gpu && !device.shares_host_memory,
                      std::uint64_t{device.compute_units} * device.clock_mhz);
  });
}

std::vector<DeviceInfo> matching(const std::string& choice) {
  for (const DeviceType type :
       {DeviceType::Default, DeviceType::Cpu, DeviceType::Gpu, DeviceType::Accelerator, DeviceType::All}) {
    if (choice == to_string(type)) return list_devices(type);
  }
  // "4090" is part of a name; a short number is always an index.
  const bool is_index =
      choice.size() <= 2 && std::ranges::all_of(choice, [](unsigned char c) { return std::isdigit(c); });
  std::vector<DeviceInfo> devices = list_devices();
  std::erase_if(devices, [&](const DeviceInfo& device) {
    return is_index ? device.index != std::stoul(choice)
                    : lower_case(device.name).find(choice) == std::string::npos;
  });
  return devices;
}

}  // namespace

cl::Device runtime::device_handle(const DeviceInfo& device) {
  return cl::Device(catalogue().handles.at(device.index), true);
}

std::vector<DeviceInfo> list_devices(DeviceType type) {
  std::vector<DeviceInfo> devices = catalogue().devices;
  if (type == DeviceType::All || devices.empty()) return devices;
  if (type == DeviceType::Default) return {best_of(devices)};
  std::erase_if(devices, [&](const DeviceInfo& device) { return device.type != type; });
  return devices;
}

DeviceInfo find_device(const std::string& choice) {
  if (catalogue().devices.empty()) {
    throw DeviceError(
        "no OpenCL device found. Install your GPU's OpenCL driver (on Debian or Ubuntu: nvidia-opencl-icd, "
        "intel-opencl-icd, rocm-opencl-icd or mesa-opencl-icd), or pocl-opencl-icd to run on the CPU");
  }
  const char* from_environment = std::getenv("PINION_DEVICE");
  const std::string wanted = choice.empty() && from_environment != nullptr ? from_environment : choice;
  const std::vector<DeviceInfo> devices = matching(wanted.empty() ? "default" : lower_case(wanted));
  if (!devices.empty()) return best_of(devices);
  std::string listing;
  for (const DeviceInfo& device : catalogue().devices)
    listing += fmt::format("\n  {}: {} ({})", device.index, device.name, to_string(device.type));
  fail<DeviceError>("no OpenCL device matches '{}'{}; the devices are:{}", wanted,
                    choice.empty() ? " (from PINION_DEVICE)" : "", listing);
}

std::string to_string(DeviceType type) {
  switch (type) {
    case DeviceType::Cpu: return "cpu";
    case DeviceType::Gpu: return "gpu";
    case DeviceType::Accelerator: return "accelerator";
    case DeviceType::All: return "all";
    default: return "default";
  }
}

}  // namespace pinion
