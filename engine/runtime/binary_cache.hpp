#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "pinion/device.hpp"

namespace pinion::runtime {

/// 32 hexadecimal digits.
std::string wide_hash(const void* data, std::size_t size, std::uint64_t seed = 0);

/// One program's file in the cache. The cache only saves time, so it never reports a failure: a file that is
/// missing, damaged or cannot be written means building from source.
class CacheEntry {
 public:
  CacheEntry(const std::filesystem::path& directory, const DeviceInfo& device, const std::string& options,
             const std::string& source);

  /// The binary, if its checksum holds. A driver may crash on a damaged one, or run it.
  std::optional<std::vector<unsigned char>> load() const;
  void store(const std::vector<unsigned char>& binary) const;

 private:
  std::string checksum(const unsigned char* binary, std::size_t size) const;

  std::filesystem::path path_;
};

/// `PINION_CACHE_DIR`, else `pinion` in the user's cache folder. Empty if there is none.
std::filesystem::path default_cache_directory();

}  // namespace pinion::runtime
