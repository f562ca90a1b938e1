#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "pinion/array.hpp"

namespace pinion::formats {

/// A regular file of known size, so that a reader can hold a header's claims against it before allocating.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  std::uint64_t bytes_left() const { return bytes_left_; }
  /// Whether all `count` bytes came. It throws nothing, so a C library may call it.
  bool try_read(void* into, std::size_t count) noexcept;
  void read(void* into, std::size_t count);
  /// Reads `signature`; false if the file starts with anything else.
  bool starts_with(const std::string& signature);

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::uint64_t bytes_left_ = 0;
  std::unique_ptr<std::FILE, Close> file_;
};

/// Opens `path` for `decode`, and adds the file's name to any error.
Array decode_file(const std::filesystem::path& path, const std::function<Array(InputFile&)>& decode);

}  // namespace pinion::formats
