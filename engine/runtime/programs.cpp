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

void store(const CacheEntry& entry, const cl::Program& program) {
  entry.store(program.getInfo<CL_PROGRAM_BINARIES>().at(0));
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
    if (!cache.empty()) store(entry, **program);
  }
  info.build_log = (*program)->getBuildInfo<CL_PROGRAM_BUILD_LOG>(handle);
  info.build_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return {{shared, &*program}, std::move(info)};
}

/// Calls `build_one` with each number below `count`, on several threads, until one throws.
void in_parallel(const DeviceInfo& device, std::size_t count,
                 const std::function<void(std::size_t)>& build_one) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    try {
      for (std::size_t k = next++; k < count; k = next++) build_one(k);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> workers(std::min<std::size_t>(count, parallel_builds(device)));
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  for (auto& worker : workers) worker.get();
}

}  // namespace

std::filesystem::path cache_directory_of(const BuildSettings& settings) {
  return settings.cache_directory ? std::filesystem::path(*settings.cache_directory)
                                  : default_cache_directory();
}

unsigned parallel_builds(const DeviceInfo& device) {
  // The specification allows builds from several threads, but Oclgrind crashes on them.
  return device.platform.name == "Oclgrind" ? 1 : std::max(1U, std::thread::hardware_concurrency());
}

ProgramRequest request_for(const kernels::Record& record) {
  return {kernels::entry_name(record.kernel), record.source, record.kernel.schedule.registers};
}

std::vector<BuiltProgram> build_programs(const cl::Context& context, const DeviceInfo& device,
                                         const std::vector<ProgramRequest>& requests,
                                         const BuildSettings& settings) {
  const std::filesystem::path cache = cache_directory_of(settings);
  std::vector<BuiltProgram> built(requests.size());
  std::mutex one_callback;
  in_parallel(device, requests.size(), [&](std::size_t k) {
    built[k] = build(context, device, requests[k], cache);
    const std::scoped_lock lock(one_callback);
    if (settings.on_build) settings.on_build(built[k].info);
  });
  return built;
}

BuiltProgram build_aside(const cl::Context& context, const DeviceInfo& device,
                         const ProgramRequest& request) {
  return build(context, device, request, {});
}

std::vector<std::shared_ptr<const BuiltProgram>> try_to_build_aside(
    const cl::Context& context, const DeviceInfo& device, const std::vector<ProgramRequest>& requests) {
  std::vector<std::shared_ptr<const BuiltProgram>> built(requests.size());
  in_parallel(device, requests.size(), [&](std::size_t k) {
    try {
      built[k] = std::make_shared<BuiltProgram>(build_aside(context, device, requests[k]));
    } catch (const BuildError&) {
      built[k] = nullptr;
    }
  });
  return built;
}

void keep_in_cache(const BuiltProgram& built, const DeviceInfo& device, const BuildSettings& settings) {
  if (const std::filesystem::path cache = cache_directory_of(settings); !cache.empty())
    store({cache, device, built.info.build_options, built.info.source}, **built.program);
}

}  // namespace pinion::runtime
