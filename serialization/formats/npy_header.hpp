#pragma once

#include <string>

#include "input_file.hpp"
#include "pinion/field_type.hpp"

namespace pinion::formats {

/// What stands before the values in a NumPy file.
struct NpyHeader {
  std::string dtype;  ///< Byte order, kind and size, such as `<f4`.
  bool fortran_order = false;
  Shape shape;
};

/// Leaves `file` at the first value.
NpyHeader read_npy_header(InputFile& file);

/// The bytes of a version 1 header.
std::string encode(const NpyHeader& header);

}  // namespace pinion::formats
