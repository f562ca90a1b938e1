#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "stepping.hpp"

namespace pinion::app {

struct RunRequest {
  std::string model;
  std::optional<std::string> size;  ///< As given: how many sides it may have depends on the model.
  std::int64_t steps = 1000;
  std::optional<std::filesystem::path> input;
  std::vector<Setting> settings;
  Saving saving;
  bool overwrite = false;
  bool explain = false;
  std::optional<std::filesystem::path> dot;
};

struct ResumeRequest {
  std::filesystem::path file;
  std::int64_t until = 0;
  std::optional<std::int64_t> every;
  bool trust = false;
};

struct ExportRequest {
  std::filesystem::path file;
  std::string field;
  std::filesystem::path output;
  std::optional<Levels> range;
  std::optional<std::int64_t> layer;
  bool trust = false;
};

/// For messages and help.
std::string model_names();

// `device` is a choice for `find_device`.

void show_devices(const std::string& device);
void run_model(const RunRequest& request, const std::string& device);
void resume_run(const ResumeRequest& request, const std::string& device);
void inspect_checkpoint(const std::filesystem::path& file);
void export_field(const ExportRequest& request, const std::string& device);

}  // namespace pinion::app
