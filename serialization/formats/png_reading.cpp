// libpng's simplified reader corrects for gamma, which would change the data; so this uses the full one.

#include <png.h>

#include <array>
#include <cmath>
#include <csetjmp>
#include <cstdio>
#include <cstring>
#include <new>

#include "input_file.hpp"
#include "ir/fail.hpp"
#include "pinion/formats.hpp"

namespace pinion {
namespace {

using formats::InputFile;

constexpr const char* signature = "\x89PNG\r\n\x1a\n";
constexpr std::uint64_t max_pixels = std::uint64_t{1} << 28;
constexpr std::uint64_t max_side = 1'000'000;
constexpr std::uint64_t max_deflate_ratio = 1032;

/// Big-endian red, green, blue and alpha of 16 bits each, which every kind of pixel widens to without loss.
using Pixel = std::array<png_byte, 8>;

/// Owns libpng's state, and turns its errors into exceptions.
class Decoder {
 public:
  explicit Decoder(InputFile& file)
      : png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning)),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) {
      png_destroy_read_struct(&png_, nullptr, nullptr);
      throw std::bad_alloc();
    }
    png_set_read_fn(png_, &file, on_read);
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  /// libpng leaves `calls` by longjmp, so they must hold nothing that has a destructor.
  template <class Calls>
  void run(const Calls& calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) fail("the PNG is damaged: {}", message_.data());
    calls(png_, info_);
  }

 private:
  static void on_error(png_structp png, png_const_charp text) {
    auto& message = static_cast<Decoder*>(png_get_error_ptr(png))->message_;
    std::snprintf(message.data(), message.size(), "%s", text);
    png_longjmp(png, 1);
  }

  static void on_warning(png_structp, png_const_charp) {}

  static void on_read(png_structp png, png_bytep into, std::size_t count) {
    if (!static_cast<InputFile*>(png_get_io_ptr(png))->try_read(into, count))
      png_error(png, "it is truncated");
  }

  std::array<char, 256> message_{};
  png_structp png_;
  png_infop info_;
};

struct Layout {
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
  std::uint64_t bits_per_pixel = 0;
  bool interlaced = false;
};

Layout read_layout(Decoder& decoder) {
  Layout layout;
  decoder.run([&](png_structp png, png_infop info) {
    png_set_sig_bytes(png, 8);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // `check_size` gives a clearer message.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // Skip text, gamma and profiles.
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);  // Or it drops damaged transparency.
    png_read_info(png, info);
    layout = {png_get_image_height(png, info), png_get_image_width(png, info),
              std::uint64_t{png_get_bit_depth(png, info)} * png_get_channels(png, info),
              png_get_interlace_type(png, info) != PNG_INTERLACE_NONE};
  });
  return layout;
}

void check_size(const Layout& layout, std::uint64_t bytes_left) {
  const std::uint64_t pixels = layout.rows * layout.columns;
  if (pixels > max_pixels || layout.rows > max_side || layout.columns > max_side) {
    fail("it has {} rows of {} pixels, and the limits are {} pixels a side and {} in all", layout.rows,
         layout.columns, max_side, max_pixels);
  }
  if (pixels * layout.bits_per_pixel / 8 / max_deflate_ratio > bytes_left) {
    fail("it is truncated: {} bytes cannot hold {} rows of {} pixels", bytes_left, layout.rows,
         layout.columns);
  }
}

/// The pixels that one pass over the image delivers.
struct Pass {
  int first_row = 0;
  int row_step = 1;
  int first_column = 0;
  int column_step = 1;
};

std::vector<Pass> passes(const Layout& layout) {
  if (!layout.interlaced) return {Pass{}};
  std::vector<Pass> found;
  for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; ++pass) {
    if (static_cast<std::uint64_t>(PNG_PASS_START_COL(pass)) >= layout.columns) continue;
    found.push_back({PNG_PASS_START_ROW(pass), PNG_PASS_ROW_OFFSET(pass), PNG_PASS_START_COL(pass),
                     PNG_PASS_COL_OFFSET(pass)});
  }
  return found;
}

constexpr double full = 65535;

double channel(const Pixel& pixel, std::size_t index) {
  return 256.0 * pixel[2 * index] + pixel[2 * index + 1];
}

/// `level` as a fraction of `white`, which shows through the pixel. All is exact until the division, so an
/// opaque pixel gives just its stored value over the maximum.
double over_white(const Pixel& pixel, double level, double white) {
  const double alpha = channel(pixel, 3);
  return (level * alpha + white * (full - alpha)) / (white * full);
}

float grey_of(const Pixel& pixel) {
  const double luminance = 299 * channel(pixel, 0) + 587 * channel(pixel, 1) + 114 * channel(pixel, 2);
  return static_cast<float>(over_white(pixel, luminance, 1000 * full));
}

std::array<std::uint8_t, 3> color_of(const Pixel& pixel) {
  const auto byte = [&](std::size_t index) {
    return static_cast<std::uint8_t>(std::lround(255 * over_white(pixel, channel(pixel, index), full)));
  };
  return {byte(0), byte(1), byte(2)};
}

/// `convert` gives the bytes of one point: a `tensor` of `element`.
template <auto convert>
Array decode(InputFile& file, const Shape& tensor, Element element) {
  require(file.starts_with(signature), "it is not a PNG file");
  Decoder decoder(file);
  const Layout layout = read_layout(decoder);
  check_size(layout, file.bytes_left());
  decoder.run([](png_structp png, png_infop info) {
    png_set_expand_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    png_read_update_info(png, info);
  });

  // Placing each pass here, not in libpng, needs one row of wide pixels instead of a whole image of them.
  std::vector<Pixel> pixels(layout.columns);
  return Array::filled_by({{layout.rows, layout.columns}, tensor, element}, [&](std::span<std::byte> points) {
    for (const Pass& pass : passes(layout)) {
      for (std::uint64_t row = pass.first_row; row < layout.rows; row += pass.row_step) {
        decoder.run([&](png_structp png, png_infop) {
          png_read_row(png, reinterpret_cast<png_bytep>(pixels.data()), nullptr);
        });
        auto pixel = pixels.begin();
        for (std::uint64_t column = pass.first_column; column < layout.columns; column += pass.column_step) {
          const auto point = convert(*pixel++);
          std::memcpy(&points[(row * layout.columns + column) * sizeof(point)], &point, sizeof(point));
        }
      }
    }
    decoder.run([](png_structp png, png_infop) { png_read_end(png, nullptr); });
  });
}

}  // namespace

Array read_png_grey(const std::filesystem::path& path) {
  return formats::decode_file(path,
                              [](InputFile& file) { return decode<grey_of>(file, {}, Element::Float32); });
}

Array read_png_color(const std::filesystem::path& path) {
  return formats::decode_file(path,
                              [](InputFile& file) { return decode<color_of>(file, {3}, Element::Color); });
}

}  // namespace pinion
