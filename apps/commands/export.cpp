#include <fmt/format.h>

#include "commands/commands.hpp"
#include "field_names.hpp"
#include "picture.hpp"
#include "pinion/checkpoint.hpp"
#include "pinion/formats.hpp"
#include "usage_error.hpp"

namespace pinion::app {
namespace {

Array read_field(const ExportRequest& request, const std::string& device) {
  const std::vector<FieldInfo> fields = inspect(request.file).fields;
  const std::optional<Role> role = role_of(fields, request.field);
  if (!role) {
    throw Error(fmt::format("'{}' has no field '{}'; it has {}", request.file.string(), request.field,
                            names_of(fields)));
  }
  if (role == Role::Sensor) {
    throw Error(fmt::format("'{}' is a sensor, which only a program that binds it can read", request.field));
  }
  // A probe is not stored: a device computes it from the state.
  if (role == Role::Probe)
    return restore(request.file, RestoreOptions{{.device = device}, request.trust}).read(request.field);
  return read_saved_field(request.file, request.field);
}

}  // namespace

void export_field(const ExportRequest& request, const std::string& device) {
  const FileFormat format = format_of(request.output);
  if (request.range && format != FileFormat::Png) throw UsageError("--range applies to a .png only");
  if (request.layer && format != FileFormat::Png) throw UsageError("--layer applies to a .png only");
  std::error_code absent;
  if (std::filesystem::equivalent(request.file, request.output, absent)) {
    throw UsageError(fmt::format("'{}' is the checkpoint itself", request.output.string()));
  }

  const Array field = read_field(request, device);
  if (format == FileFormat::Npy) {
    write_npy(request.output, field);
    fmt::print("wrote {}: {}\n", request.output.string(), to_string(field.type()));
    return;
  }
  const Picture picture = picture_of(field, request.layer);
  const auto [low, high] = request.range ? *request.range : levels_of(picture.pixels);
  write_png(request.output, picture.pixels, low, high);
  fmt::print("wrote {}: {}, black is {:g} and white is {:g}\n", request.output.string(), picture.subject, low,
             high);
}

}  // namespace pinion::app
