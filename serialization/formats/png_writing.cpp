#include <png.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "atomic_file.hpp"
#include "ir/fail.hpp"
#include "pinion/formats.hpp"

namespace pinion {
namespace {

std::vector<png_byte> levels(const Array& array, double low, double high) {
  // Halving keeps a range that spans most of the doubles from overflowing.
  const double scale = std::isfinite(high - low) ? 1 : 0.5;
  std::vector<png_byte> result(array.type().count());
  for (std::size_t at = 0; at < result.size(); ++at) {
    const double level = (scale * array.at(at) - scale * low) / (scale * high - scale * low);
    result[at] =
        std::isnan(level) ? 0 : static_cast<png_byte>(std::lround(255 * std::clamp(level, 0.0, 1.0)));
  }
  return result;
}

/// libpng's name for the channels at each point, if a PNG can hold them.
std::optional<png_uint_32> format_of(const FieldType& type) {
  if (type.grid.rank() != 2 || is_complex(type.element)) return std::nullopt;
  if (type.tensor.rank() == 0) return PNG_FORMAT_GRAY;
  if (type.tensor == Shape{3}) return PNG_FORMAT_RGB;
  if (type.tensor == Shape{4} && type.element == Element::Color) return PNG_FORMAT_RGBA;
  return std::nullopt;
}

}  // namespace

void write_png(const std::filesystem::path& path, const Array& array) {
  write_png(path, array, 0, array.element() == Element::UInt8 ? 255 : 1);
}

void write_png(const std::filesystem::path& path, const Array& array, double low, double high) {
  const Shape& grid = array.grid();
  const std::optional<png_uint_32> format = format_of(array.type());
  if (!format) {
    fail<TypeError>(
        "cannot write '{}': a PNG holds a 2-D field of real scalars, 3-vectors or colours, not {}",
        path.string(), to_string(array.type()));
  }
  if (grid[0] > PNG_USER_HEIGHT_MAX || grid[1] > PNG_USER_WIDTH_MAX) {
    fail("cannot write '{}': a PNG has at most {} rows of {} pixels, not {}", path.string(),
         PNG_USER_HEIGHT_MAX, PNG_USER_WIDTH_MAX, to_string(grid));
  }
  if (!std::isfinite(low) || !std::isfinite(high) || low == high) {
    fail("cannot write '{}': black and white must be different finite values, not {} and {}", path.string(),
         low, high);
  }

  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(grid[1]),
                  .height = static_cast<png_uint_32>(grid[0]),
                  .format = *format};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<char> encoded(size);
  if (png_image_write_to_memory(&image, encoded.data(), &size, 0, levels(array, low, high).data(), 0,
                                nullptr) == 0) {
    fail("cannot write '{}': {}", path.string(), static_cast<const char*>(image.message));
  }
  encoded.resize(size);
  runtime::write_atomically(path, runtime::Durability::SurvivesKill,
                            [&](std::ostream& file) { file.write(encoded.data(), std::ssize(encoded)); });
}

}  // namespace pinion
