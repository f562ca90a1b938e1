#include "measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "check.hpp"
#include "loops/reference.hpp"
#include "timing.hpp"

namespace pinion::bench {
namespace {

/// All that a peer needs to set the workload up.
nlohmann::json description(const Workload& workload) {
  const Model& model = *workload.model;
  nlohmann::json inputs;
  for (const Input& input : model.inputs()) {
    inputs.push_back({{"low", input.low}, {"high", input.high}, {"stream", input.stream}});
    if (input.formula) inputs.back() = {{"formula", input.name}};
  }
  const FieldType type{workload.grid, {}, model.element};
  return {{"group", workload.group},
          {"model", model.name},
          {"shape", workload.grid.extents()},
          {"element", to_string(model.element)},
          {"border", to_string(workload.border)},
          {"inputs", inputs},
          {"steps", workload.steps},
          {"target", workload.target},
          {"one_pass_bytes", model.fields_moved * type.bytes()}};
}

/// Takes both back to step 0, and returns the size of the inputs.
double restart(const Model& model, Machine& machine, HostFields& host) {
  machine.reset();
  host.step = 0;
  double bytes = 0;
  for (int k = 0; const Input& input : model.inputs()) {
    const Array values = machine.read(input.name);
    host.load(k++, values);
    bytes += static_cast<double>(values.bytes().size());
  }
  return bytes;
}

std::vector<Check> run_reference(const Workload& workload, const Reference& reference, HostFields& host) {
  reference.run(host, workload.steps - 1);
  std::vector<Check> checks;
  for (int k = 0; k < std::ssize(workload.model->states); ++k)
    checks.emplace_back(host, k, workload.model->element);
  reference.run(host, 1);
  for (Check& check : checks) check.settle();
  return checks;
}

}  // namespace

nlohmann::json measure(const Workload& workload, const Options& options, int runs) {
  const Model& model = *workload.model;
  const int steps = workload.steps;
  const Reference reference = reference_for(model.name);
  Graph graph = workload.graph();
  graph.parameter("ready", 1);
  Machine machine = compile(graph, options);
  const bool times_loop = machine.device().type == DeviceType::Cpu && reference.is_peer;
  HostFields host(workload.grid, workload.border);
  const double input_bytes = restart(model, machine, host);
  const std::vector<Check> checks = run_reference(workload, reference, host);
  machine.step(steps);  // Warms the driver.

  nlohmann::json row = description(workload);
  std::vector<double> own_times, loop_times;
  double worst = 0;
  for (int run = 0; run < runs; ++run) {
    if (times_loop) {
      restart(model, machine, host);
      loop_times.push_back(seconds_of([&] { reference.run(host, steps); }));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));  // OpenMP's idle threads spin for a while.
    machine.reset();
    machine.read("ready");  // Waits for the reset.
    own_times.push_back(seconds_of([&] { machine.step(steps); }));
    for (std::size_t k = 0; k < checks.size(); ++k) {
      const double error = checks[k].largest_error(machine.read(model.states[k].name));
      worst = std::max(worst, error / checks[k].tolerance());
      if (error > (reference.gives_same_bits ? 0 : checks[k].tolerance()))
        row["error"] =
            fmt::format("'{}' differs from the hand-written loop by {:.3g}", model.states[k].name, error);
    }
  }

  row["steps_per_launch"] = machine.steps_per_launch();
  row["memory_over_state"] = static_cast<double>(machine.device_bytes()) / input_bytes;
  row["error_over_tolerance"]["pinion"] = worst;
  row["microseconds_per_step"]["pinion"] = 1e6 * median_of(own_times) / steps;
  if (times_loop) row["microseconds_per_step"]["openmp"] = 1e6 * median_of(loop_times) / steps;
  for (const Check& check : checks) row["samples"].push_back(check.samples());
  return row;
}

}  // namespace pinion::bench
