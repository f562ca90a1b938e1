#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <system_error>

#include "commands/commands.hpp"
#include "pinion/machine.hpp"

namespace pinion::app {
namespace {

namespace fs = std::filesystem;

void write_text(const fs::path& path, const std::string& text) {
  std::ofstream file(path);
  file << text;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write '" + path.string() + "'");
}

void expect_no_checkpoint_at(const fs::path& path) {
  std::error_code reported_before_stepping;
  if (!fs::is_regular_file(path, reported_before_stepping)) return;
  throw Error(fmt::format("'{}' exists; continue it with 'pinion resume', or replace it with --overwrite",
                          path.string()));
}

}  // namespace

void run_model(const RunRequest& request, const std::string& device) {
  if (request.saving.checkpoint && !request.overwrite) expect_no_checkpoint_at(*request.saving.checkpoint);
  const Graph graph = build_model(request.model);
  if (request.dot) write_text(*request.dot, to_dot(graph));

  Machine machine = start_model(graph, request.model, options_for(device, request.tuning));
  tune_as_asked(machine, request.tuning);
  if (request.explain) {
    fmt::print("{}\n", explain(machine));
    std::fflush(stdout);  // It is wanted before a long run, also in a log.
  }
  step_until(machine, request.steps, request.saving);
}

}  // namespace pinion::app
