#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace pinion::testing {

inline std::string from_hex(const std::string& digits) {
  std::string bytes;
  for (std::size_t at = 0; at < digits.size(); at += 2) {
    bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
  }
  return bytes;
}

inline std::string bytes_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline std::filesystem::path file_holding(const std::filesystem::path& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

/// A NumPy file with the 128-byte header that `numpy.save` gives a small array.
inline std::string npy_bytes(const std::string& dictionary, const std::string& hex_values, int version = 1) {
  std::string header = "\x93NUMPY" +
                       from_hex(version == 1   ? "01007600"
                                : version == 2 ? "020074000000"
                                               : "030074000000") +
                       dictionary;
  header.resize(127, ' ');
  return header + "\n" + from_hex(hex_values);
}

inline std::string npy_dictionary(const std::string& dtype, const std::string& shape,
                                  const std::string& fortran_order = "False") {
  return "{'descr': '" + dtype + "', 'fortran_order': " + fortran_order + ", 'shape': " + shape + ", }";
}

}  // namespace pinion::testing
