#include "binary_cache.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>

#include "atomic_file.hpp"

namespace pinion::runtime {
namespace {

constexpr std::size_t hash_digits = 32;

}  // namespace

std::string wide_hash(const void* data, std::size_t size, std::uint64_t seed) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(data, size, seed);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

CacheEntry::CacheEntry(const std::filesystem::path& directory, const DeviceInfo& device,
                       const std::string& options, const std::string& source) {
  const std::string key =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", device.platform.name, device.platform.version, device.name,
                  device.version, device.driver_version, options, source);
  path_ = directory / (wide_hash(key.data(), key.size()) + ".bin");
}

std::string CacheEntry::checksum(const unsigned char* binary, std::size_t size) const {
  // Seeded by the key, so that a file under another's name fails too.
  const std::string name = path_.filename();
  return wide_hash(binary, size, XXH3_64bits(name.data(), name.size()));
}

std::optional<std::vector<unsigned char>> CacheEntry::load() const {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path_, error);
  if (error || size <= hash_digits) return std::nullopt;
  std::string expected(hash_digits, ' ');
  std::vector<unsigned char> binary(size - hash_digits);
  std::ifstream(path_, std::ios::binary)
      .read(expected.data(), hash_digits)
      .read(reinterpret_cast<char*>(binary.data()), std::ssize(binary));
  if (expected != checksum(binary.data(), binary.size())) return std::nullopt;
  return binary;
}

void CacheEntry::store(const std::vector<unsigned char>& binary) const try {
  std::error_code ignored;
  std::filesystem::create_directories(path_.parent_path(), ignored);
  write_atomically(path_, Durability::SurvivesKill, [&](std::ostream& file) {
    file << checksum(binary.data(), binary.size());
    file.write(reinterpret_cast<const char*>(binary.data()), std::ssize(binary));
  });
} catch (const Error&) {
  return;
}

std::filesystem::path default_cache_directory() {
  if (const char* own = std::getenv("PINION_CACHE_DIR")) return own;
  for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", "pinion"}, {"HOME", ".cache/pinion"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder == '/') return std::filesystem::path(folder) / below;
  }
  return {};
}

}  // namespace pinion::runtime
