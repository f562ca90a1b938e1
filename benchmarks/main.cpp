#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <set>

#include "measure.hpp"
#include "measure_operator.hpp"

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

bool is_chosen(const std::vector<std::string>& chosen, const std::string& name) {
  return chosen.empty() || std::ranges::count(chosen, name) > 0;
}

void run_models(const std::vector<std::string>& chosen, const Options& options, int runs,
                nlohmann::json& report) {
  const bool on_cpu = find_device(options.device).type == DeviceType::Cpu;
  for (const bench::Workload& workload : bench::workloads(on_cpu)) {
    if (!is_chosen(chosen, workload.name)) continue;
    if (!report.contains("workloads")) {
      fmt::print("{:17} {:>9} {:>10} {:>10} {:>12} {:>7}{}\n", "workload", "size", "us/step", "ps/cell",
                 "steps/launch", "memory", on_cpu ? "  OpenMP us  speed-up" : "");
    }
    report["workloads"].push_back(bench::measure(workload, options, runs));
    print_row(report["workloads"].back(), workload.grid);
  }
}

void run_operators(const std::vector<std::string>& chosen, const Options& options, int runs,
                   std::int64_t side, nlohmann::json& report) {
  const std::vector<bench::OperatorCase> cases = bench::operator_cases();
  const auto add_row = [&](const nlohmann::json& row) {
    report["operators"].push_back(row);
    fmt::print("{:12} {:24} {:6} {:10.1f}", row["family"].get<std::string>(), row["name"].get<std::string>(),
               row["side"].get<int>(), row["microseconds"].get<double>());
    if (row.contains("gigabytes_per_second")) {
      const double rate = row["gigabytes_per_second"];
      fmt::print(" {:8.1f} {:7.0f}%", rate,
                 100 * rate / report["operators"][0]["gigabytes_per_second"].get<double>());
    }
    fmt::print("\n");
    std::fflush(stdout);
  };
  const auto start_with_copy = [&] {
    if (report.contains("operators")) return;
    fmt::print("{:12} {:24} {:>6} {:>10} {:>8} {:>8}\n", "family", "operator", "side", "us", "GB/s",
               "of copy");
    add_row(bench::measure(cases[0], side, options, runs));
  };
  const auto is_wanted = [&](const std::string& family) {
    return is_chosen(chosen, family) || is_chosen(chosen, "operators");
  };
  for (const bench::OperatorCase& operation : cases) {
    if (!is_wanted(operation.family) && !is_chosen(chosen, operation.name)) continue;
    start_with_copy();
    if (&operation != cases.data()) add_row(bench::measure(operation, side, options, runs));
  }
  if (!is_wanted("ports")) return;
  start_with_copy();
  for (const bool pipelined : {false, true})
    add_row(bench::measure_ports(pipelined, side / 4, options, runs));
}

void run(const std::vector<std::string>& chosen, const Options& options, int runs, std::int64_t side,
         const std::string& json_path) {
  const DeviceInfo device = find_device(options.device);
  fmt::print("{} ({})\n", device.name, device.platform.name);
  nlohmann::json report = {{"device", device.name}, {"device_type", to_string(device.type)}};
  run_models(chosen, options, runs, report);
  const std::int64_t usual_side = device.type == DeviceType::Cpu ? 4096 : 8192;
  run_operators(chosen, options, runs, side == 0 ? usual_side : side, report);
  if (json_path.empty()) return;
  std::ofstream file(json_path);
  file << report.dump(1) << '\n' << std::flush;
  if (!file) throw Error("cannot write '" + json_path + "'");
}

}  // namespace

int main(int argc, char** argv) try {
  std::set<std::string> names = {"operators", "ports"};
  for (const bench::Workload& workload : bench::workloads(false)) names.insert(workload.name);
  for (const bench::OperatorCase& operation : bench::operator_cases())
    names.insert({operation.family, operation.name});
  std::vector<std::string> chosen;
  std::string json_path;
  Options options;
  int runs = 5;
  std::int64_t side = 0;

  CLI::App app("Times Pinion, and checks the output of every timed run.", "pinion-bench");
  app.add_option("WORKLOAD", chosen, "Models, operators or their families; everything by default")
      ->check(CLI::IsMember(names).description(""));
  app.add_option("--json", json_path, "Also write the results to this file");
  app.add_option("--device", options.device, "A type, an index or part of a name");
  app.add_option("--runs", runs, "Timed runs, of which the median is given")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_option("--side", side, "Of the operators' square grids; by default 8192, or 4096 on a CPU")
      ->check(CLI::Range(64, 1 << 16));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  run(chosen, options, runs, side, json_path);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "pinion-bench: %s\n", error.what());
  return 1;
}
