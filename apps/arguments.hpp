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
struct Levels {
  double low = 0;
  double high = 1;
};

enum class FileFormat : std::uint8_t { Npy, Png };

/// A decimal integer of at least `least`.
std::int64_t parse_count(std::string_view option, std::string_view text, std::int64_t least);
/// A finite number, 0 or more.
double parse_seconds(std::string_view option, std::string_view text);
/// A grid of 2 or 3 axes: one `N` for all sides, or each of them with an `x` between.
Shape parse_size(std::string_view text, std::size_t rank);
/// `NAME=VALUE`, with a value that is finite in float32.
Setting parse_setting(std::string_view text);
Levels parse_range(std::string_view low, std::string_view high);
/// Goes by the extension, in either case.
FileFormat format_of(const std::filesystem::path& path);

}  // namespace pinion::app
