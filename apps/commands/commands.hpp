#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "pinion/field_type.hpp"
#include "stepping.hpp"

namespace pinion::app {

struct RunRequest {
  std::string model;
  std::optional<Shape> size;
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
};

struct ExportRequest {
  std::filesystem::path file;
  std::string field;
  std::filesystem::path output;
  std::optional<Range> range;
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
