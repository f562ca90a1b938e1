#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include "pinion/array.hpp"
#include "pinion/error.hpp"

namespace pinion::testing {

/// Uniform values in [low, high), the same for a seed on every standard library.
inline Array random_array(const FieldType& type, std::uint64_t seed, double low = -1, double high = 1) {
  std::mt19937_64 random(seed);
  std::vector<double> values(type.count());
  for (double& value : values)
    value = low + (high - low) * std::ldexp(static_cast<double>(random() >> 11), -53);
  return Array(type.grid, type.tensor, std::move(values)).as(type.element);
}

/// Equal types and bits, except that any NaN equals any other: devices differ in a NaN's payload.
inline ::testing::AssertionResult same_bits(const Array& got, const Array& expected) {
  if (got.type() != expected.type()) {
    return ::testing::AssertionFailure() << to_string(got.type()) << " is not " << to_string(expected.type());
  }
  for (std::int64_t at = 0; at < got.type().count(); ++at) {
    const double a = got.at(at);
    const double b = expected.at(at);
    if (std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
        (std::isnan(a) && std::isnan(b)))
      continue;
    return ::testing::AssertionFailure()
           << "at " << at << " of " << to_string(got.type()) << ": " << a << " is not " << b;
  }
  return ::testing::AssertionSuccess();
}

/// Matches a callable that throws a `Kind` whose message holds all of `parts`.
template <class Kind = Error, class... Parts>
auto fails_with(const Parts&... parts) {
  return ::testing::ThrowsMessage<Kind>(::testing::AllOf(::testing::HasSubstr(parts)...));
}

/// Found at run time, so that a copy of the programs' folder works on another machine.
inline std::filesystem::path beside_this_program(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

/// A new empty folder, removed with this object.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "pinion-test-XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr) throw Error("cannot make a scratch folder");
    path_ = pattern;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace pinion::testing
