#include "machines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "field_names.hpp"
#include "models/models.hpp"
#include "pinion/formats.hpp"
#include "pinion/tuning.hpp"
#include "usage_error.hpp"

namespace pinion::app {
namespace {

namespace fs = std::filesystem;

const Model& find_model(const std::string& name) {
  const auto found = std::ranges::find(models, name, &Model::name);
  if (found != models.end()) return *found;
  throw UsageError(fmt::format("there is no model '{}'; the models are {}", name, model_names()));
}

/// For example "row 3, column 7".
std::string place_of(std::int64_t position, const Shape& grid) {
  const std::int64_t columns = grid[grid.rank() - 1];
  const std::int64_t rows = grid[grid.rank() - 2];
  const std::string layer = grid.rank() == 3 ? fmt::format("layer {}, ", position / columns / rows) : "";
  return fmt::format("{}row {}, column {}", layer, position / columns % rows, position % columns);
}

Array read_input(const fs::path& path, const Model& model) {
  if (!model.takes_input) throw UsageError(fmt::format("{} takes no --input", model.name));
  Array input = format_of(path) == FileFormat::Png ? read_png_grey(path) : read_npy(path, Element::Float32);
  if (input.type().axes().rank() != model.rank) {
    throw Error(fmt::format("'{}' has the shape {}, and {} needs {}rows and columns only", path.string(),
                            to_string(input.type().axes()), model.name, model.rank == 3 ? "layers, " : ""));
  }
  for (std::int64_t at = 0, count = input.grid().count(); at < count; ++at) {
    if (std::isfinite(input.at(at))) continue;
    throw Error(fmt::format("'{}' has {} at {}, and a model needs finite float32 values", path.string(),
                            input.at(at), place_of(at, input.grid())));
  }
  return input;
}

Start start_of(const ModelRequest& request, const Model& model) {
  const Shape size =
      request.size ? parse_size(*request.size, model.rank) : std::vector(model.rank, model.side);
  if (!request.input) return {size};
  const Array input = read_input(*request.input, model);
  if (request.size && size != input.grid()) {
    throw UsageError(fmt::format("--size is {}, but '{}' is {}; leave --size out", fmt::join(size, "x"),
                                 request.input->string(), fmt::join(input.grid(), "x")));
  }
  return {input.grid(), input};
}

void apply_settings(Machine& machine, const ModelRequest& request) {
  const std::vector<FieldInfo> fields = machine.fields();
  for (const auto& [name, value] : request.settings) {
    if (role_of(fields, name) != Role::Parameter) {
      throw UsageError(fmt::format("--set: {} has no parameter '{}'; it has {}", request.name, name,
                                   names_of(fields, Role::Parameter)));
    }
    machine.write(name, value);
  }
  if (!request.settings.empty()) machine.reset();  // Initial values may depend on parameters.
}

}  // namespace

std::string model_names() {
  std::vector<std::string_view> names(models.size());
  std::ranges::transform(models, names.begin(), &Model::name);
  return fmt::format("{}", fmt::join(names, ", "));
}

bool is_model(const std::string& name) { return std::ranges::count(models, name, &Model::name) > 0; }

Graph build_model(const ModelRequest& request) {
  const Model& model = find_model(request.name);
  return model.build(start_of(request, model));
}

Options options_for(const std::string& device, Tuning tuning) {
  Options options{.device = device};
  if (tuning == 0) options.tuning_share = 0;
  return options;
}

Machine start_model(const Graph& graph, const ModelRequest& request, const Options& options) {
  Machine machine = compile(graph, options);
  apply_settings(machine, request);
  return machine;
}

void tune_as_asked(Machine& machine, Tuning tuning) {
  if (tuning.value_or(0) == 0) return;
  const TuningReport report = tune(machine, *tuning);
  fmt::print("tuned in {:.1f} s, with {} trial{}: a step took {:.1f} us and takes {:.1f} us\n",
             report.seconds, report.trials, report.trials == 1 ? "" : "s", 1e6 * report.step_seconds_before,
             1e6 * report.step_seconds_after);
}

}  // namespace pinion::app
