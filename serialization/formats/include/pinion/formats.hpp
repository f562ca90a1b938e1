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

/// Reads an image as a 2-D float32 field of grey levels from 0 to 1. Colour becomes Rec. 601 luminance.
Array read_png_grey(const std::filesystem::path& path);
/// Writes a 2-D field of scalars as grey, or of 3-vectors as colour: `low` is black and `high` is white.
void write_png(const std::filesystem::path& path, const Array& array, double low = 0, double high = 1);

}  // namespace pinion
