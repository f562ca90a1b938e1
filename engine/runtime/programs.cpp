#include "programs.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <tuple>

#include "binary_cache.hpp"
#include "ir/fail.hpp"

namespace pinion::runtime {
namespace {

/// No option here may let a driver change a result: no fast maths, and correct rounding where it is offered.
std::string build_options(const DeviceInfo& device, int registers) {
  std::string options = "-cl-std=CL1.2 -w";
  if (device.has_correctly_rounded_divide_sqrt) options += " -cl-fp32-correctly-rounded-divide-sqrt";
  if (registers > 0) options += fmt::format(" -cl-nv-maxrregcount={}", registers);
  return options;
}

std::optional<Tracked<cl::Program>> from_cache(const cl::Context& context, const cl::Device& device,
                                               const CacheEntry& entry, const std::string& options) try {
  const auto binary = entry.load();
  if (!binary) return std::nullopt;
  Tracked program(cl::Program(context, {device}, {*binary}));
  program->build(options.c_str());
  return program;
} catch (const cl::Error&) {
  return std::nullopt;
}

Tracked<cl::Program> from_source(const cl::Context& context, const cl::Device& device,
                                 const ProgramInfo& info) {
  Tracked program(cl::Program(context, info.source));
  try {
    program->build(info.build_options.c_str());
  } catch (const cl::Error& error) {
    fail<BuildError>("{} could not build {} (OpenCL error {}):\n{}", device.getInfo<CL_DEVICE_NAME>(),
                     info.kernel_name, error.err(), program->getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
  }
  return program;
}

struct SharedProgram {
  std::mutex building;
  std::optional<Tracked<cl::Program>> program;
};

/// One for all the machines that need it. That saves builds, and PoCL aborts if a program is built on one
/// thread while its twin runs on another.
std::shared_ptr<SharedProgram> shared_program(const DeviceInfo& device, const ProgramInfo& info) {
  static std::mutex mutex;
  static std::map<std::tuple<std::size_t, std::string, std::string>, std::weak_ptr<SharedProgram>> programs;
  const std::scoped_lock lock(mutex);
  std::erase_if(programs, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<SharedProgram>& entry = programs[{device.index, info.build_options, info.source}];
  std::shared_ptr<SharedProgram> shared = entry.lock();
  if (!shared) entry = shared = std::make_shared<SharedProgram>();
  return shared;
}

BuiltProgram build(const cl::Context& context, const DeviceInfo& device, const ProgramRequest& request,
                   const std::filesystem::path& cache) {
  const auto start = std::chrono::steady_clock::now();
  const cl::Device handle = device_handle(device);
  ProgramInfo info{request.name, request.source, build_options(device, request.registers)};
  const CacheEntry entry(cache, device, info.build_options, info.source);
  const std::shared_ptr<SharedProgram> shared = shared_program(device, info);
  auto& [building, program] = *shared;
  const std::scoped_lock lock(building);
  if (!program && !cache.empty()) program = from_cache(context, handle, entry, info.build_options);
  info.from_cache = program.has_value();
  if (!program) {
    program = from_source(context, handle, info);
    if (!cache.empty()) entry.store((*program)->getInfo<CL_PROGRAM_BINARIES>().at(0));
  }
  info.build_log = (*program)->getBuildInfo<CL_PROGRAM_BUILD_LOG>(handle);
  info.build_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return {{shared, &*program}, std::move(info)};
}

}  // namespace

std::filesystem::path cache_directory_of(const BuildSettings& settings) {
  return settings.cache_directory ? std::filesystem::path(*settings.cache_directory)
                                  : default_cache_directory();
}

std::vector<BuiltProgram> build_programs(const cl::Context& context, const DeviceInfo& device,
                                         const std::vector<ProgramRequest>& requests,
                                         const BuildSettings& settings) {
  const std::filesystem::path cache = cache_directory_of(settings);
  std::vector<BuiltProgram> built(requests.size());
  std::atomic<std::size_t> next = 0;
  std::mutex one_callback;
  const auto work = [&] {
    try {
      for (std::size_t k = next++; k < requests.size(); k = next++) {
        built[k] = build(context, device, requests[k], cache);
        const std::scoped_lock lock(one_callback);
        if (settings.on_build) settings.on_build(built[k].info);
      }
    } catch (...) {
      next = requests.size();
      throw;
    }
  };
  // The specification allows builds from several threads, but Oclgrind crashes on them.
  const unsigned threads =
      device.platform.name == "Oclgrind" ? 1 : std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::future<void>> workers(std::min<std::size_t>(requests.size(), threads));
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  for (auto& worker : workers) worker.get();
  return built;
}

}  // namespace pinion::runtime
