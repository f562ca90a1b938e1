#include "pinion/profile.hpp"

#include <fmt/format.h>

#include "commands/commands.hpp"
#include "pinion/checkpoint.hpp"
#include "usage_error.hpp"

namespace pinion::app {
namespace {

namespace fs = std::filesystem;

void expect_trace_elsewhere(const ProfileRequest& request, const fs::path& source) {
  std::error_code is_missing;
  if (request.trace && fs::equivalent(*request.trace, source, is_missing))
    throw UsageError(fmt::format("--trace would overwrite '{}'", source.string()));
}

Machine machine_for(const ProfileRequest& request, const Options& options) {
  const ModelRequest& model = request.model;
  if (is_model(model.name)) {
    if (model.input) expect_trace_elsewhere(request, *model.input);
    return start_model(build_model(model), model, options);
  }
  if (std::error_code is_missing; !fs::exists(model.name, is_missing)) {
    throw UsageError(
        fmt::format("there is no model or file '{}'; the models are {}", model.name, model_names()));
  }
  if (model.size || model.input || !model.settings.empty())
    throw UsageError("--size, --input and --set are for a model, not a checkpoint");
  expect_trace_elsewhere(request, model.name);
  return restore(model.name, RestoreOptions{options, request.trust});
}

}  // namespace

void profile_run(const ProfileRequest& request, const std::string& device) {
  Machine machine = machine_for(request, options_for(device, request.tuning));
  tune_as_asked(machine, request.tuning);
  const Profile measured = profile(machine, request.steps);
  fmt::print("{}", to_string(measured));
  if (!request.trace) return;
  write_chrome_trace(*request.trace, measured);
  fmt::print("wrote {}\n", request.trace->string());
}

}  // namespace pinion::app
