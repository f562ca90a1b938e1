#include <fmt/format.h>

#include <algorithm>

#include "commands/commands.hpp"
#include "pinion/checkpoint.hpp"

namespace pinion::app {

void inspect_checkpoint(const std::filesystem::path& file) {
  const CheckpointInfo info = inspect(file);
  fmt::print("step: {}\n", info.steps);
  fmt::print("device: {}\n", info.device);
  fmt::print("format: version {}, written by Pinion {}\n", info.format_version, info.release);

  std::size_t name_width = 1;
  for (const FieldInfo& field : info.fields) name_width = std::max(name_width, field.name.size());
  fmt::print("fields:\n");
  for (const FieldInfo& field : info.fields) {
    fmt::print("  {:<{}}  {:<9}  {}\n", field.name, name_width, to_string(field.role), to_string(field.type));
  }

  fmt::print("kernels:\n");
  for (const std::string& kernel : info.kernels) fmt::print("  {}\n", kernel);
}

}  // namespace pinion::app
