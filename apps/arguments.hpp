#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "pinion/field_type.hpp"

// Readers of the values on a command line. Each throws a `UsageError` that names the option.

namespace pinion::app {

struct Setting {
  std::string name;
  double value = 0;
};

/// The values that an image shows as black and as white.
struct Range {
  double low = 0;
  double high = 1;
};

enum class FileFormat : std::uint8_t { Npy, Png };

/// A decimal integer of at least `least`.
std::int64_t parse_count(std::string_view option, std::string_view text, std::int64_t least);
/// `N` or `ROWSxCOLUMNS`.
Shape parse_size(std::string_view text);
/// `NAME=VALUE`, with a value that is finite in float32.
Setting parse_setting(std::string_view text);
Range parse_range(std::string_view low, std::string_view high);
/// Goes by the extension, in either case.
FileFormat format_of(const std::filesystem::path& path);

}  // namespace pinion::app
