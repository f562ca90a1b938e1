#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "arguments.hpp"
#include "machines.hpp"
#include "stepping.hpp"

namespace pinion::app {

struct RunRequest {
  ModelRequest model;
  std::int64_t steps = 1000;
  Tuning tuning;
  Saving saving;
  bool overwrite = false;
  bool explain = false;
  std::optional<std::filesystem::path> dot;
};

struct ResumeRequest {
  std::filesystem::path file;
  std::int64_t until = 0;
  std::optional<std::int64_t> every;
  Tuning tuning;
  bool trust = false;
};

struct ProfileRequest {
  ModelRequest model;  ///< Or by its name, a checkpoint.
  std::int64_t steps = 1000;
  std::optional<std::filesystem::path> trace;
  Tuning tuning;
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

// `device` is a choice for `find_device`.

void show_devices(const std::string& device);
void run_model(const RunRequest& request, const std::string& device);
void resume_run(const ResumeRequest& request, const std::string& device);
void profile_run(const ProfileRequest& request, const std::string& device);
void inspect_checkpoint(const std::filesystem::path& file);
void export_field(const ExportRequest& request, const std::string& device);

}  // namespace pinion::app
