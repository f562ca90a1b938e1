#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "pinion/machine.hpp"

// From the words of a command line to a machine.

namespace pinion::app {

struct ModelRequest {
  std::string name;
  std::optional<std::string> size;  ///< As given: how many sides it may have depends on the model.
  std::optional<std::filesystem::path> input;
  std::vector<Setting> settings;
};

/// The seconds of `--tune`, if it was given.
using Tuning = std::optional<double>;

/// For messages and help.
std::string model_names();
bool is_model(const std::string& name);
Graph build_model(const ModelRequest& request);

Options options_for(const std::string& device, Tuning tuning);
/// At step 0, with the request's settings.
Machine start_model(const Graph& graph, const ModelRequest& request, const Options& options);
/// Tunes now if time was given for it, and prints what came of that.
void tune_as_asked(Machine& machine, Tuning tuning);

}  // namespace pinion::app
