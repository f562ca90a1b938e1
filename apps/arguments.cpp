#include "arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "usage_error.hpp"

namespace pinion::app {
namespace {

/// CLI11's own conversions would read 010 as 8, and a number that overflows as the largest one.
template <class Number>
std::optional<Number> to_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

[[noreturn]] void refuse(std::string_view option, std::string_view expected, std::string_view got) {
  throw UsageError(fmt::format("{}: expected {}, got '{}'", option, expected, got));
}

}  // namespace

std::int64_t parse_count(std::string_view option, std::string_view text, std::int64_t least) {
  const auto count = to_number<std::int64_t>(text);
  if (!count || *count < least)
    refuse(option, fmt::format("a whole number from {} to 2^63 - 1", least), text);
  return *count;
}

double parse_seconds(std::string_view option, std::string_view text) {
  const auto seconds = to_number<double>(text);
  if (!seconds || *seconds < 0) refuse(option, "0 or more seconds", text);
  return *seconds;
}

Shape parse_size(std::string_view text, std::size_t rank) {
  std::vector<std::int64_t> sides;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find_first_of("xX", begin), text.size());
    sides.push_back(to_number<std::int64_t>(text.substr(begin, end - begin)).value_or(0));
    begin = end + 1;
  }
  if (sides.size() == 1) sides = std::vector(rank, sides.front());
  if (sides.size() != rank || std::ranges::min(sides) < 1)
    refuse("--size", fmt::format("N or {}ROWSxCOLUMNS, each at least 1", rank == 3 ? "LAYERSx" : ""), text);
  return sides;
}

Setting parse_setting(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos) refuse("--set", "NAME=VALUE", text);
  const auto value = to_number<double>(text.substr(equals + 1));
  if (!value || std::abs(*value) > std::numeric_limits<float>::max()) {
    refuse("--set", "a finite float32 number after the '='", text);
  }
  return {std::string(text.substr(0, equals)), *value};
}

Levels parse_range(std::string_view low, std::string_view high) {
  const auto black = to_number<double>(low);
  const auto white = to_number<double>(high);
  if (!black || !white || *black == *white) {
    refuse("--range", "two different finite numbers", fmt::format("{} {}", low, high));
  }
  return {*black, *white};
}

FileFormat format_of(const std::filesystem::path& path) {
  std::string extension = path.extension();
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  if (extension == ".npy") return FileFormat::Npy;
  if (extension == ".png") return FileFormat::Png;
  throw UsageError(fmt::format("expected a file name that ends in .npy or .png, got '{}'", path.string()));
}

}  // namespace pinion::app
