#include "measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "timing.hpp"

namespace pinion::bench {
namespace {

using Fields = std::vector<std::vector<float>>;

/// Advances `fields` and returns the seconds that the steps took.
double run_loop(const Workload& workload, Fields& fields) {
  Fields spare = fields;
  return seconds_of([&] {
    std::vector<float*> from(fields.size());
    std::vector<float*> to(fields.size());
    for (int step = 0; step < workload.steps; ++step, fields.swap(spare)) {
      std::ranges::transform(fields, from.begin(), [](auto& field) { return field.data(); });
      std::ranges::transform(spare, to.begin(), [](auto& field) { return field.data(); });
      workload.model.loop(workload.grid, from.data(), to.data());
    }
  });
}

/// Cells spread over each field, corners included, for peers.py to check its own results by.
nlohmann::json samples(const Fields& fields) {
  constexpr std::size_t count = 257;
  nlohmann::json list;
  for (std::size_t field = 0; field < fields.size(); ++field) {
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t at = k * (fields[field].size() - 1) / (count - 1);
      list.push_back({field, at, fields[field][at]});
    }
  }
  return list;
}

}  // namespace

nlohmann::json measure(const Workload& workload, const Options& options, int runs) {
  const auto& [name, model, grid, steps] = workload;
  Fields initial;
  Graph graph;
  std::vector<Field> states;
  for (const std::string& field : model.fields) {
    initial.push_back(initial_values(grid, initial.size()));
    states.push_back(graph.state(field, Array({grid.rows, grid.columns}, initial.back())));
  }
  model.feed_back(states, grid.wraps ? Border::Cyclic : Border::Clamp);
  Machine machine = compile(graph, options);
  const bool on_cpu = machine.device().type == DeviceType::Cpu;
  machine.step(steps);  // Warms the driver and the clocks.

  Fields expected;
  std::vector<double> own_times;
  std::vector<double> loop_times;
  for (int run = 0; run < runs; ++run) {
    if (on_cpu || run == 0) loop_times.push_back(run_loop(workload, expected = initial));
    if (on_cpu)
      std::this_thread::sleep_for(std::chrono::milliseconds(50));  // OpenMP's idle threads spin for a while.
    machine.reset();
    own_times.push_back(seconds_of([&, count = steps] { machine.step(count); }));
    for (std::size_t k = 0; k < expected.size(); ++k) {
      if (machine.read(model.fields[k]).to_vector<float>() != expected[k]) {
        throw Error(fmt::format("{}: '{}' differs from the hand-written loop", name, model.fields[k]));
      }
    }
  }

  const double state_bytes = static_cast<double>(sizeof(float) * initial.size() * initial[0].size());
  nlohmann::json result = {{"name", name},
                           {"model", model.name},
                           {"fields", model.fields.size()},
                           {"shape", {grid.rows, grid.columns}},
                           {"wraps", grid.wraps},
                           {"steps", steps},
                           {"steps_per_launch", machine.steps_per_launch()},
                           {"memory_over_state", static_cast<double>(machine.device_bytes()) / state_bytes},
                           {"microseconds_per_step", {{"pinion", 1e6 * median_of(own_times) / steps}}},
                           {"samples", samples(expected)}};
  if (on_cpu) result["microseconds_per_step"]["openmp"] = 1e6 * median_of(loop_times) / steps;
  return result;
}

}  // namespace pinion::bench
