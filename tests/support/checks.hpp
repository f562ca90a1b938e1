#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include "pinion/array.hpp"
#include "pinion/error.hpp"
#include "support/random_array.hpp"

namespace pinion::testing {

/// Every real number of `array`. A complex number gives two.
inline std::vector<double> real_numbers(const Array& array) {
  if (!is_complex(array.element())) return array.to_vector<double>();
  std::vector<double> parts;
  for (const std::complex<double> number : array.to_vector<std::complex<double>>())
    parts.insert(parts.end(), {number.real(), number.imag()});
  return parts;
}

/// Whether the types are equal, and `agree` holds for each pair of real numbers that are not both NaN.
template <class Agree>
::testing::AssertionResult numbers_agree(const Array& got, const Array& expected, const Agree& agree) {
  if (got.type() != expected.type()) {
    return ::testing::AssertionFailure() << to_string(got.type()) << " is not " << to_string(expected.type());
  }
  const std::vector<double> a = real_numbers(got);
  const std::vector<double> b = real_numbers(expected);
  for (std::size_t at = 0; at < a.size(); ++at) {
    if (agree(a[at], b[at]) || (std::isnan(a[at]) && std::isnan(b[at]))) continue;
    return ::testing::AssertionFailure() << "at " << (is_complex(got.element()) ? at / 2 : at) << " of "
                                         << to_string(got.type()) << ": " << a[at] << " is not " << b[at];
  }
  return ::testing::AssertionSuccess();
}

/// Equal types and bits, except that any NaN equals any other: devices differ in a NaN's payload.
inline ::testing::AssertionResult same_bits(const Array& got, const Array& expected) {
  auto result = numbers_agree(got, expected, [](double a, double b) {
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
  });
  if (result && got.element() == Element::Bool && !std::ranges::equal(got.bytes(), expected.bytes()))
    return ::testing::AssertionFailure() << "a bool's byte is neither 0 nor 1";
  return result;
}

/// Equal types, and no error above `tolerance` times the largest finite size in `expected`.
inline ::testing::AssertionResult close_to(const Array& got, const Array& expected, double tolerance) {
  double largest = 0;
  for (const double number : real_numbers(expected)) {
    if (std::isfinite(number)) largest = std::max(largest, std::abs(number));
  }
  return numbers_agree(got, expected,
                       [&](double a, double b) { return a == b || std::abs(a - b) <= tolerance * largest; });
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
