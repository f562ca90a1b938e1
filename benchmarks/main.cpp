#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <fstream>

#include "measure.hpp"

namespace {

using namespace pinion;

void print_row(const nlohmann::json& result, const bench::Grid& grid) {
  const nlohmann::json& times = result["microseconds_per_step"];
  const double own = times["pinion"];
  fmt::print("{:17} {:>9} {:10.2f} {:10.3f} {:12} {:6.2f}x", result["name"].get<std::string>(),
             fmt::format("{}x{}", grid.rows, grid.columns), own,
             1e6 * own / static_cast<double>(grid.rows * grid.columns), result["steps_per_launch"].get<int>(),
             result["memory_over_state"].get<double>());
  if (times.contains("openmp"))
    fmt::print(" {:10.2f} {:8.2f}x", times["openmp"].get<double>(), times["openmp"].get<double>() / own);
  fmt::print("\n");
  std::fflush(stdout);
}

void run(const std::vector<std::string>& chosen, const Options& options, int runs,
         const std::string& json_path) {
  const DeviceInfo device = find_device(options.device);
  const bool on_cpu = device.type == DeviceType::Cpu;
  fmt::print("{} ({})\n{:17} {:>9} {:>10} {:>10} {:>12} {:>7}{}\n", device.name, device.platform.name,
             "workload", "size", "us/step", "ps/cell", "steps/launch", "memory",
             on_cpu ? "  OpenMP us  speed-up" : "");
  nlohmann::json report = {{"device", device.name}, {"device_type", to_string(device.type)}};
  for (const bench::Workload& workload : bench::workloads(on_cpu)) {
    if (!chosen.empty() && std::ranges::count(chosen, workload.name) == 0) continue;
    report["workloads"].push_back(bench::measure(workload, options, runs));
    print_row(report["workloads"].back(), workload.grid);
  }
  if (json_path.empty()) return;
  std::ofstream file(json_path);
  file << report.dump(1) << '\n' << std::flush;
  if (!file) throw Error("cannot write '" + json_path + "'");
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> names;
  for (const bench::Workload& workload : bench::workloads(false)) names.push_back(workload.name);
  std::vector<std::string> chosen;
  std::string json_path;
  Options options;
  int runs = 5;

  CLI::App app("Times Pinion under default options, and checks the output of every timed run.",
               "pinion-bench");
  app.add_option("WORKLOAD", chosen, "All by default")->check(CLI::IsMember(names));
  app.add_option("--json", json_path, "Also write the results to this file");
  app.add_option("--device", options.device, "A type, an index or part of a name");
  app.add_option("--runs", runs, "Timed runs, of which the median is given")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  run(chosen, options, runs, json_path);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "pinion-bench: %s\n", error.what());
  return 1;
}
