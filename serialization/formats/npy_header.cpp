#include "npy_header.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <string_view>

#include "ir/fail.hpp"

namespace pinion::formats {
namespace {

constexpr const char* magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = 65535;

/// Reads the few Python literals that a header holds.
class Literals {
 public:
  explicit Literals(std::string_view text) : rest_(text) {}

  bool take(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) refuse(fmt::format("'{}'", token));
  }

  void expect_end() {
    skip_spaces();
    if (!rest_.empty()) refuse("nothing after the '}'");
  }

  /// Calls `item` for each entry of a list with commas between the entries, and perhaps after the last.
  template <class Item>
  void list(std::string_view open, std::string_view close, const Item& item) {
    expect(open);
    while (!take(close)) {
      item();
      if (!take(",")) return expect(close);
    }
  }

  std::string string() {
    const std::string_view quote = take("'") ? "'" : take("\"") ? "\"" : "";
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    // The text may go into a message.
    const bool printable = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
    if (quote.empty() || !printable || text.size() > 64) refuse("a short quoted name");
    rest_.remove_prefix(text.size());
    expect(quote);
    return std::string(text);
  }

  bool boolean() {
    if (take("True")) return true;
    if (!take("False")) refuse("True or False");
    return false;
  }

  std::int64_t integer() {
    skip_spaces();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) refuse("a 64-bit integer");
    rest_.remove_prefix(end - rest_.data());
    take("L");  // Python 2 wrote long integers so.
    return value;
  }

 private:
  [[noreturn]] static void refuse(std::string_view expected) {
    fail("its header is damaged: expected {}", expected);
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  std::string_view rest_;
};

NpyHeader parse(std::string_view text) {
  NpyHeader header;
  std::set<std::string> keys;
  Literals literals(text);
  literals.list("{", "}", [&] {
    const std::string key = literals.string();
    if (!keys.insert(key).second) fail("its header has '{}' twice", key);
    literals.expect(":");
    if (key == "descr") {
      require(!literals.take("["), "it holds records (a structured dtype), not plain numbers");
      header.dtype = literals.string();
    } else if (key == "fortran_order") {
      header.fortran_order = literals.boolean();
    } else if (key == "shape") {
      std::vector<std::int64_t> extents;
      literals.list("(", ")", [&] { extents.push_back(literals.integer()); });
      header.shape = extents;
    } else {
      fail("its header has the unknown key '{}'", key);
    }
  });
  literals.expect_end();
  require(keys.size() == 3, "its header lacks one of 'descr', 'fortran_order' and 'shape'");
  return header;
}

}  // namespace

NpyHeader read_npy_header(InputFile& file) {
  require(file.starts_with(magic), "it is not a NumPy .npy file");
  std::array<std::uint8_t, 2> version{};
  file.read(version.data(), version.size());
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    fail("its format version is {}.{}, not 1.0, 2.0 or 3.0", version[0], version[1]);
  }

  std::array<std::uint8_t, 4> digits{};  // Little-endian.
  file.read(digits.data(), version[0] == 1 ? 2 : 4);
  const std::size_t length = digits[0] | digits[1] << 8 | digits[2] << 16 | std::size_t{digits[3]} << 24;
  if (length > max_header_bytes) {
    fail("its header claims {} bytes, and the limit is {}", length, max_header_bytes);
  }
  std::string text(length, '\0');
  file.read(text.data(), length);
  return parse(text);
}

std::string encode(const NpyHeader& header) {
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}{}), }}", header.dtype,
                                 header.fortran_order ? "True" : "False", fmt::join(header.shape, ", "),
                                 header.shape.rank() == 1 ? "," : "");
  // The values start at a multiple of 64 bytes, after the magic, the version, the length and a newline.
  constexpr std::size_t alignment = 64;
  constexpr std::size_t frame = 11;
  text.append(alignment - (frame + text.size()) % alignment, ' ');
  text += '\n';
  return magic + std::string{1, 0, static_cast<char>(text.size()), static_cast<char>(text.size() >> 8)} +
         text;
}

}  // namespace pinion::formats
