#pragma once

#include <cereal/archives/portable_binary.hpp>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>

namespace pinion::serialization {

/// The version that is written. Every release opens all earlier ones; docs/checkpoints.md gives the layout.
inline constexpr std::uint32_t format_version = 2;

/// A checkpoint is a header and a run of blocks. Each checksum is seeded by the one before it, so data that
/// is moved fails like data that is changed.
class BlockWriter {
 public:
  explicit BlockWriter(std::ostream& stream);
  void write(std::span<const std::byte> block);

 private:
  void write_checked(std::span<const std::byte> bytes);

  cereal::PortableBinaryOutputArchive archive_;
  std::uint64_t checksum_ = format_version;
};

/// Nothing is returned or allocated for until its checksum holds. Errors give the cause and not the path.
class BlockReader {
 public:
  explicit BlockReader(const std::filesystem::path& path);

  std::uint32_t version() const { return version_; }
  std::string read();
  /// The next block, which must be the size of `bytes`.
  void read_into(std::span<std::byte> bytes);
  /// Verifies the next block, which must have `size` bytes, a chunk at a time.
  void skip(std::uint64_t size);

  /// Throws unless the file has that many more bytes.
  void expect_bytes(std::uint64_t count);
  void expect_end();

 private:
  std::uint64_t read_size();
  void read_checked(std::span<std::byte> bytes);
  void read_chunks(std::span<std::byte> bytes);
  std::uint64_t bytes_left();

  std::uint64_t file_size_ = 0;
  std::ifstream file_;
  cereal::PortableBinaryInputArchive archive_;
  std::uint32_t version_ = 0;
  std::uint64_t checksum_ = 0;
};

}  // namespace pinion::serialization
