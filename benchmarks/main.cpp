#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <set>

#include "measure.hpp"
#include "measure_operator.hpp"
#include "overheads.hpp"
#include "passes.hpp"
#include "report.hpp"

namespace {

using namespace pinion;
using bench::Report;
using Row = nlohmann::json;

struct Request {
  bool names(const std::string& name) const { return std::ranges::count(chosen, name) > 0; }
  bool names(const bench::Workload& workload) const {
    return names(workload.name) || names(workload.group) || names("workloads");
  }
  bool wants(const auto& what) const { return chosen.empty() || names(what); }

  std::vector<std::string> chosen;
  std::string json_path;
  Options options;
  int runs = 5;
  std::int64_t side = 0;
  double scale = 1;
};

/// Plain `startup` covers every workload; beside names of workloads, only those.
void run_startup(const Request& request, const std::vector<bench::Workload>& workloads, Report& report) {
  const Report::Table table{"startup", fmt::format("{:>8} {:>8}", "cold s", "warm s"), [](const Row& row) {
                              return fmt::format("{:8.3f} {:8.3f}", row["cold_seconds"].get<double>(),
                                                 row["warm_seconds"].get<double>());
                            }};
  const auto is_named = [&](const bench::Workload& workload) { return request.names(workload); };
  for (const bench::Workload& workload : workloads) {
    if (is_named(workload) || std::ranges::none_of(workloads, is_named))
      report.add(table, workload.name, [&] { return bench::measure_startup(workload, request.options); });
  }
}

std::string workload_line(const Row& row) {
  const Row& times = row["microseconds_per_step"];
  const double own = times["pinion"];
  const Shape grid(row["shape"].get<std::vector<std::int64_t>>());
  std::string line =
      fmt::format("{:>12} {:10.2f} {:10.0f} {:12} {:6.2f}x", fmt::format("{}", fmt::join(grid, "x")), own,
                  static_cast<double>(grid.count()) / own, row["steps_per_launch"].get<int>(),
                  row["memory_over_state"].get<double>());
  if (times.contains("openmp")) line += fmt::format(" {:10.2f}", times["openmp"].get<double>());
  return line;
}

void run_workloads(const Request& request, const std::vector<bench::Workload>& workloads, bool on_cpu,
                   Report& report) {
  const Report::Table table{"workloads",
                            fmt::format("{:>12} {:>10} {:>10} {:>12} {:>7}{}", "size", "us/step", "Mcells/s",
                                        "steps/launch", "memory", on_cpu ? "  OpenMP us" : ""),
                            workload_line};
  for (const bench::Workload& workload : workloads) {
    if (request.wants(workload))
      report.add(table, workload.name,
                 [&] { return bench::measure(workload, request.options, request.runs); });
  }
}

/// The copy comes first, and also runs for the workloads: their roofline rests on it.
void run_operators(const Request& request, std::int64_t side, Report& report) {
  double copy_rate = 0;
  const auto line = [&](const Row& row) {
    std::string text = fmt::format("{:12} {:6} {:10.1f}", row["family"].get<std::string>(),
                                   row["side"].get<int>(), row["microseconds"].get<double>());
    if (!row.contains("gigabytes_per_second")) return text;
    const double rate = row["gigabytes_per_second"];
    if (row["name"] == "copy") copy_rate = rate;
    return text + fmt::format(" {:8.1f} {:7.0f}%", rate, 100 * rate / copy_rate);
  };
  const Report::Table table{
      "operators", fmt::format("{:12} {:>6} {:>10} {:>8} {:>8}", "family", "side", "us", "GB/s", "of copy"),
      line};
  const auto wants_family = [&](const std::string& family) {
    return request.wants(family) || request.names("operators");
  };
  const auto is_wanted = [&](const bench::OperatorCase& operation) {
    return wants_family(operation.family) || request.names(operation.name);
  };
  const std::vector<bench::OperatorCase> cases = bench::operator_cases();
  const bool needs_copy =
      report.contents.contains("workloads") || wants_family("ports") || std::ranges::any_of(cases, is_wanted);
  for (const bench::OperatorCase& operation : cases) {
    if (&operation == cases.data() ? needs_copy : is_wanted(operation))
      report.add(table, operation.name,
                 [&] { return bench::measure(operation, side, request.options, request.runs); });
  }
  if (!wants_family("ports")) return;
  for (const bool pipelined : {false, true}) {
    report.add(table, pipelined ? "pipelined" : "unpipelined",
               [&] { return bench::measure_ports(pipelined, side / 4, request.options, request.runs); });
  }
}

void run_single_steps(const Request& request, Report& report) {
  const Report::Table table{"single_steps", "Pinion us  driver us  difference", [](const Row& row) {
                              const double own = row["pinion_microseconds"],
                                           driver = row["driver_microseconds"];
                              return fmt::format("{:9.2f} {:10.2f} {:11.2f}", own, driver, own - driver);
                            }};
  report.add(table, "step(1)", [&] { return bench::measure_single_steps(request.options, request.runs); });
}

void run_passes(const Request& request, Report& report) {
  const Report::Table table{
      "passes", "   1,000   10,000  100,000  operators, in seconds", [](const Row& row) {
        return fmt::format("{:8.3f}", fmt::join(row["seconds"].get<std::vector<double>>(), " "));
      }};
  for (const bench::GraphFamily& family : bench::graph_families())
    report.add(table, family.name, [&] { return bench::measure_passes(family, request.options); });
}

/// Returns whether every row passed its check.
bool run(const Request& request) {
  if (request.wants("startup")) bench::use_own_driver_caches();
  const Machine started = bench::start_driver(request.options);
  const DeviceInfo& device = started.device();
  const bool on_cpu = device.type == DeviceType::Cpu;
  fmt::print("{} ({})\n", device.name, device.platform.name);
  Report report(request.json_path);
  report.contents = {{"device", device.name}, {"device_type", to_string(device.type)}};
  const std::vector<bench::Workload> workloads = bench::workloads(on_cpu, request.scale);
  if (request.wants("startup"))
    run_startup(request, workloads, report);  // Before the driver sees their programs.
  run_workloads(request, workloads, on_cpu, report);
  run_operators(request, request.side > 0 ? request.side : on_cpu ? 4096 : 8192, report);
  if (request.wants("single_steps")) run_single_steps(request, report);
  if (request.wants("passes")) run_passes(request, report);
  return !report.has_errors();
}

}  // namespace

int main(int argc, char** argv) try {
  std::set<std::string> names = {"workloads", "operators", "ports", "startup", "passes", "single_steps"};
  for (const bench::Workload& workload : bench::workloads(false))
    names.insert({workload.group, workload.name});
  for (const bench::OperatorCase& operation : bench::operator_cases())
    names.insert({operation.family, operation.name});
  Request request;

  CLI::App app("Times Pinion, and checks the output of every timed run.", "pinion-bench");
  app.add_option("WORKLOAD", request.chosen,
                 "A workload, an operator or its family, or a group: workloads, core, further, extra, "
                 "operators, startup, passes, single_steps. Everything by default")
      ->check(CLI::IsMember(names).description(""));
  app.add_option("--json", request.json_path, "Also write the results to this file");
  app.add_option("--device", request.options.device, "A type, an index or part of a name");
  app.add_option("--runs", request.runs, "Timed runs, of which the median is given")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_option("--scale", request.scale, "Multiplies each side of the workloads' grids")
      ->check(CLI::Range(0.001, 16.0))
      ->capture_default_str();
  app.add_option("--side", request.side, "Of the operators' square grids; by default 8192, or 4096 on a CPU")
      ->check(CLI::Range(64, 1 << 16));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return run(request) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "pinion-bench: %s\n", error.what());
  return 1;
}
