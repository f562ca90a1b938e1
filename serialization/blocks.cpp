#include "blocks.hpp"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <string_view>
#include <vector>

#include "ir/fail.hpp"

namespace pinion::serialization {
namespace {

static_assert(std::endian::native == std::endian::little, "arrays are saved as they lie in memory");

constexpr std::string_view magic = "\x89PINION\n";
constexpr std::size_t chunk_bytes = std::size_t{4} << 20;
constexpr char little_endian_mark = 1;  // The first byte of cereal's archive.

std::ostream& with_magic(std::ostream& stream) { return stream << magic; }

std::ifstream open_after_magic(const std::filesystem::path& path, std::uint64_t& size) {
  std::error_code error;
  size = std::filesystem::file_size(path, error);
  if (error) throw Error(error.message());
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error(std::generic_category().message(errno));
  std::string start(magic.size(), ' ');
  file.read(start.data(), std::ssize(start));
  require(start == magic, "it is not a Pinion checkpoint");
  require(file.peek() == little_endian_mark, "it is cut short or damaged");
  return file;
}

}  // namespace

BlockWriter::BlockWriter(std::ostream& stream) : archive_(with_magic(stream)) { archive_(format_version); }

void BlockWriter::write_checked(std::span<const std::byte> bytes) {
  checksum_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), checksum_);
  archive_(cereal::binary_data(bytes.data(), bytes.size()), checksum_);
}

void BlockWriter::write(std::span<const std::byte> block) {
  const std::uint64_t size = block.size();
  write_checked(std::as_bytes(std::span(&size, 1)));
  for (std::size_t at = 0; at < size; at += chunk_bytes)
    write_checked(block.subspan(at, std::min(chunk_bytes, size - at)));
}

BlockReader::BlockReader(const std::filesystem::path& path)
    : file_(open_after_magic(path, file_size_)), archive_(file_) {
  expect_bytes(sizeof version_);
  archive_(version_);
  if (version_ < 1 || version_ > format_version) {
    fail("it has format version {}, and this release reads 1 to {}: it is damaged or needs a newer Pinion",
         version_, format_version);
  }
  checksum_ = version_;
}

std::uint64_t BlockReader::bytes_left() {
  return file_size_ - std::min<std::uint64_t>(file_size_, file_.tellg());
}
void BlockReader::expect_bytes(std::uint64_t count) { require(count <= bytes_left(), "it is cut short"); }
void BlockReader::expect_end() { require(bytes_left() == 0, "it is damaged: there are bytes after its end"); }

void BlockReader::read_checked(std::span<std::byte> bytes) {
  std::uint64_t expected = 0;
  expect_bytes(bytes.size() + sizeof expected);
  archive_(cereal::binary_data(bytes.data(), bytes.size()), expected);
  checksum_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), checksum_);
  require(checksum_ == expected, "it is damaged: a checksum does not match");
}

std::uint64_t BlockReader::read_size() {
  std::uint64_t size = 0;
  read_checked(std::as_writable_bytes(std::span(&size, 1)));
  expect_bytes(size);
  return size;
}

void BlockReader::read_chunks(std::span<std::byte> bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += chunk_bytes)
    read_checked(bytes.subspan(at, std::min(chunk_bytes, bytes.size() - at)));
}

std::string BlockReader::read() {
  std::string block(read_size(), ' ');
  read_chunks(std::as_writable_bytes(std::span(block)));
  return block;
}

void BlockReader::read_into(std::span<std::byte> bytes) {
  require(read_size() == bytes.size(), "an array has the wrong size");
  read_chunks(bytes);
}

void BlockReader::skip(std::uint64_t size) {
  require(read_size() == size, "an array has the wrong size");
  std::vector<std::byte> chunk(std::min(chunk_bytes, size));
  for (std::size_t at = 0; at < size; at += chunk_bytes)
    read_checked(std::span(chunk).first(std::min(chunk_bytes, size - at)));
}

}  // namespace pinion::serialization
