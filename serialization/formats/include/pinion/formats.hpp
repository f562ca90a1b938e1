#pragma once

#include <filesystem>

#include "pinion/array.hpp"

namespace pinion {

/// Reads a NumPy file whose dtype is an element type. Its first three axes become the grid and any others the
/// tensor; `Array::with_grid_rank` divides them differently.
Array read_npy(const std::filesystem::path& path);
/// Also reads the other integer types, and converts to `element` as `Array::as` does.
Array read_npy(const std::filesystem::path& path, Element element);
/// Writes the grid's axes, then the tensor's. Colour is written as uint8.
void write_npy(const std::filesystem::path& path, const Array& array);

/// Reads an image of up to 2^28 pixels as a 2-D float32 field of grey levels from 0 to 1, with no gamma
/// correction. Colour becomes Rec. 601 luminance, and white shows through where the image is transparent.
Array read_png_grey(const std::filesystem::path& path);
/// The same as a colour field of three channels, each rounded to 8 bits.
Array read_png_color(const std::filesystem::path& path);
/// Writes a 2-D field of scalars as grey, or of 3-vectors or colours as colour, in 8 bits. 0 and NaN are
/// black; white is 1, or 255 for uint8.
void write_png(const std::filesystem::path& path, const Array& array);
/// The same with `low` as black and `high` as white.
void write_png(const std::filesystem::path& path, const Array& array, double low, double high = 1);

}  // namespace pinion
