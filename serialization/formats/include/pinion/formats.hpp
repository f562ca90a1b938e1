#pragma once

#include <filesystem>

#include "pinion/array.hpp"

namespace pinion {

/// Reads a NumPy file of float32 or float64. Its first three axes become the grid and any others the tensor;
/// `Array::with_grid_rank` divides them differently.
Array read_npy(const std::filesystem::path& path);
/// Reads a NumPy file of booleans, integers or floats, converted to `element`.
Array read_npy(const std::filesystem::path& path, Element element);
/// Writes the grid's axes, then the tensor's.
void write_npy(const std::filesystem::path& path, const Array& array);

/// Reads an image of up to 2^28 pixels as a 2-D float32 field of grey levels from 0 to 1, with no gamma
/// correction. Colour becomes Rec. 601 luminance, and white shows through where the image is transparent.
Array read_png_grey(const std::filesystem::path& path);
/// Writes a 2-D field of scalars as grey, or of 3-vectors as colour, in 8 bits: `low` is black, `high` is
/// white, and NaN is black.
void write_png(const std::filesystem::path& path, const Array& array, double low = 0, double high = 1);

}  // namespace pinion
