#include "overheads.hpp"

#include <cstdlib>
#include <filesystem>
#include <optional>

#include "opencl.hpp"
#include "timing.hpp"

namespace pinion::bench {
namespace {

constexpr std::size_t counters = 64;

Machine counting_machine(const Options& options) {
  Graph g;
  const Field count = g.state("count", {counters}, 0, Element::Int32);
  count.next(count + 1);
  return compile(g, options);
}

struct TemporaryFolder {
  TemporaryFolder() {
    if (mkdtemp(path.data()) == nullptr) throw Error("cannot make the folder '" + path + "'");
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path = std::filesystem::temp_directory_path() / "pinion-bench-XXXXXX";
};

const TemporaryFolder& driver_caches() {
  static const TemporaryFolder folder;
  return folder;
}

}  // namespace

void use_own_driver_caches() {
  setenv("CUDA_CACHE_PATH", driver_caches().path.c_str(), 1);
  setenv("POCL_CACHE_DIR", driver_caches().path.c_str(), 1);
}

Machine start_driver(Options options) {
  options.cache_directory = "";  // So that the driver loads its compiler.
  Machine machine = counting_machine(options);
  machine.step();
  return machine;
}

nlohmann::json measure_startup(const Workload& workload, Options options) {
  for (const auto& entry : std::filesystem::directory_iterator(driver_caches().path))
    std::filesystem::remove_all(entry);
  const TemporaryFolder cache;
  options.cache_directory = cache.path;
  const Graph graph = workload.graph();
  const auto first_step = [&] {
    std::optional<Machine> machine;  // Ends after the clock has stopped.
    return seconds_of([&] { machine.emplace(compile(graph, options)).step(); });
  };
  const double cold = first_step();
  return {{"cold_seconds", cold}, {"warm_seconds", first_step()}};
}

nlohmann::json measure_single_steps(const Options& options, int runs) {
  Machine machine = counting_machine(options);
  const auto shared = runtime::shared_context(machine.device());
  const cl::Context& context = **shared;
  const cl::CommandQueue queue(context, runtime::device_handle(machine.device()));
  std::vector<std::int32_t> counts(counters);
  const cl::Buffer buffer(queue, counts.begin(), counts.end(), false);
  const std::string source = "kernel void count(global int* x) { ++x[get_global_id(0)]; }";
  cl::Kernel kernel(cl::Program(context, source, true), "count");
  kernel.setArg(0, buffer);

  // Many short turns, since the time that a thread takes to wake drifts.
  constexpr int calls = 200;
  const int turns = 20 * runs;
  const auto microseconds_of = [](auto call) {
    return 1e6 / calls * seconds_of([&] {
             for (int k = 0; k < calls; ++k) call();
           });
  };
  std::vector<double> own, driver;
  for (int turn = 0; turn < turns; ++turn) {
    own.push_back(microseconds_of([&] { machine.step(1); }));
    driver.push_back(microseconds_of([&] {
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, counters);
      queue.finish();
    }));
  }
  cl::copy(queue, buffer, counts.begin(), counts.end());
  const std::vector<std::int32_t> expected(counters, calls * turns);
  if (counts != expected || machine.read("count").to_vector<std::int32_t>() != expected)
    throw Error("a step was lost");
  return {{"pinion_microseconds", median_of(own)}, {"driver_microseconds", median_of(driver)}};
}

}  // namespace pinion::bench
