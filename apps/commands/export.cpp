#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "commands/commands.hpp"
#include "field_names.hpp"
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
  // A probe is not stored: a device computes it from the state.
  if (role == Role::Probe) return restore(request.file, Options{.device = device}).read(request.field);
  return read_saved_field(request.file, request.field);
}

Range finite_range(const Array& array) {
  Range range{HUGE_VAL, -HUGE_VAL};
  for (std::int64_t at = 0, count = array.type().count(); at < count; ++at) {
    const double value = array.at(at);
    if (std::isfinite(value)) range = {std::min(range.low, value), std::max(range.high, value)};
  }
  return range.low < range.high ? range : Range{0, 1};  // A uniform field has no range of its own.
}

}  // namespace

void export_field(const ExportRequest& request, const std::string& device) {
  const FileFormat format = format_of(request.output);
  if (request.range && format != FileFormat::Png) throw UsageError("--range applies to a .png only");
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
  const auto [low, high] = request.range ? *request.range : finite_range(field);
  write_png(request.output, field, low, high);
  fmt::print("wrote {}: {}, black is {:g} and white is {:g}\n", request.output.string(),
             to_string(field.type()), low, high);
}

}  // namespace pinion::app
