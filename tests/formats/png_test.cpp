// The images here are assembled from the PNG specification with zlib alone, so that they owe nothing to
// libpng.

#include <png.h>
#include <zlib.h>

#include <array>
#include <limits>

#include "formats/bytes.hpp"
#include "pinion/formats.hpp"
#include "support/checks.hpp"

namespace pinion::testing {
namespace {

using Floats = std::vector<float>;
using ::testing::ElementsAre;

enum class Kind : std::uint8_t { Grey = 0, Colour = 2, Palette = 3, GreyAlpha = 4, ColourAlpha = 6 };

struct Header {
  std::uint32_t rows;
  std::uint32_t columns;
  int depth = 8;
  Kind kind = Kind::Grey;
  bool interlaced = false;
};

std::string big_endian(std::uint32_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16), static_cast<char>(number >> 8),
          static_cast<char>(number)};
}

std::string chunk(const std::string& name, const std::string& data) {
  const std::string body = name + data;
  return big_endian(data.size()) + body +
         big_endian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

/// Each of the `scanlines` starts with its filter byte.
std::string png_bytes(const Header& header, const std::string& scanlines, const std::string& chunks = "") {
  uLongf size = compressBound(scanlines.size());
  std::string packed(size, '\0');
  compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(scanlines.data()),
            scanlines.size(), Z_BEST_COMPRESSION);
  const std::string kind{static_cast<char>(header.depth), static_cast<char>(header.kind), 0, 0,
                         static_cast<char>(header.interlaced)};
  return "\x89PNG\r\n\x1a\n" + chunk("IHDR", big_endian(header.columns) + big_endian(header.rows) + kind) +
         chunks + chunk("IDAT", packed.substr(0, size)) + chunk("IEND", "");
}

/// The scanlines of an interlaced 8-bit grey image whose pixels count up from 0.
std::string interlaced_count(int rows, int columns) {
  constexpr std::array pass_of{"16462646", "77777777", "56565656", "77777777",
                               "36463646", "77777777", "56565656", "77777777"};
  std::string scanlines;
  for (char pass = '1'; pass <= '7'; ++pass) {
    for (int row = 0; row < rows; ++row) {
      std::string line;
      for (int column = 0; column < columns; ++column) {
        if (pass_of[row % 8][column % 8] == pass) line += static_cast<char>(row * columns + column);
      }
      if (!line.empty()) scanlines += '\0' + line;
    }
  }
  return scanlines;
}

class Png : public ::testing::Test {
 protected:
  Array read(const std::string& bytes) const { return read_png_grey(file_holding(path, bytes)); }

  Floats read_row(const Header& header, const std::string& hex, const std::string& chunks = "") const {
    return read(png_bytes(header, from_hex("00" + hex), chunks)).to_vector<float>();
  }

  void expect_refused(const std::string& bytes, const std::string& cause) const {
    EXPECT_THAT([&] { read(bytes); }, fails_with(path.string(), cause));
  }

  /// The stored samples, as libpng reads them.
  template <class... Levels>
  std::vector<png_byte> written(const Array& array, Levels... levels) const {
    write_png(path, array, levels...);
    png_image image{.version = PNG_IMAGE_VERSION};
    EXPECT_TRUE(png_image_begin_read_from_file(&image, path.c_str()));
    EXPECT_EQ((Shape{image.height, image.width}), array.grid());
    std::vector<png_byte> samples(array.type().count() * 4);
    EXPECT_TRUE(png_image_finish_read(&image, nullptr, samples.data(), 0, nullptr));
    samples.resize(std::size_t{image.height} * image.width * PNG_IMAGE_PIXEL_CHANNELS(image.format));
    return samples;
  }

  const ScratchFolder folder;
  const std::filesystem::path path = folder / "a.png";
};

TEST_F(Png, ReadsRowsFromTheTop) {
  EXPECT_TRUE(same_bits(read(png_bytes({2, 3}, from_hex("00003366"
                                                        "0099ccff"))),
                        Array({2, 3}, Floats{0, 0.2f, 0.4f, 0.6f, 0.8f, 1})));
}

TEST_F(Png, GreyIsTheStoredValueOverTheMaximumAtEveryDepth) {
  EXPECT_THAT(read_row({1, 3, 1}, "a0"), ElementsAre(1, 0, 1));
  EXPECT_THAT(read_row({1, 4, 2}, "1b"), ElementsAre(0, 1 / 3.f, 2 / 3.f, 1));
  EXPECT_THAT(read_row({1, 2, 4}, "7f"), ElementsAre(7 / 15.f, 1));
  EXPECT_THAT(read_row({1, 3, 16}, "00018001ffff"), ElementsAre(1 / 65535.f, 32769 / 65535.f, 1));
}

TEST_F(Png, GammaChangesNothing) {
  EXPECT_THAT(read_row({1, 1}, "80", chunk("gAMA", big_endian(100000))), ElementsAre(128 / 255.f));
  EXPECT_THAT(read_row({1, 1, 16}, "8000", chunk("gAMA", big_endian(45455))), ElementsAre(32768 / 65535.f));
}

TEST_F(Png, ColourBecomesLuminance) {
  const auto expected = ElementsAre(0.299f, 0.587f, 0.114f, 0.2f);
  const std::string colours = "ff000000ff000000ff333333";
  EXPECT_THAT(read_row({1, 4, 8, Kind::Colour}, colours), expected);
  EXPECT_THAT(read_row({1, 4, 2, Kind::Palette}, "1b", chunk("PLTE", from_hex(colours))), expected);
  EXPECT_THAT(read_row({1, 1, 16, Kind::Colour}, "000100010001"), ElementsAre(1 / 65535.f));
}

TEST_F(Png, WhiteShowsThroughTransparency) {
  const auto expected = ElementsAre(1, 0.8f, 0);
  EXPECT_THAT(read_row({1, 3, 8, Kind::GreyAlpha}, "0000003300ff"), expected);
  EXPECT_THAT(read_row({1, 3, 16, Kind::GreyAlpha}, "00000000000033330000ffff"), expected);
  EXPECT_THAT(read_row({1, 3, 8, Kind::ColourAlpha}, "0000000000000033000000ff"), expected);
  EXPECT_THAT(read_row({1, 3, 8, Kind::Palette}, "000102",
                       chunk("PLTE", std::string(9, '\0')) + chunk("tRNS", from_hex("0033"))),
              expected);
  EXPECT_THAT(read_row({1, 3}, "07cc00", chunk("tRNS", from_hex("0007"))), expected);
}

TEST_F(Png, ReadsInterlacedImagesOfEverySmallSize) {
  for (const std::uint32_t rows : {1, 2, 3, 4, 5, 8, 9, 13}) {
    for (const std::uint32_t columns : {1, 2, 3, 4, 5, 8, 9, 17}) {
      Floats expected(std::size_t{rows} * columns);
      for (std::size_t at = 0; at < expected.size(); ++at) expected[at] = static_cast<float>(at) / 255;
      EXPECT_TRUE(
          same_bits(read(png_bytes({rows, columns, 8, Kind::Grey, true}, interlaced_count(rows, columns))),
                    Array({rows, columns}, expected)));
    }
  }
}

TEST_F(Png, ReadsAnImageThatCompressesAsFarAsAnyCan) {
  const Array black =
      read(png_bytes({500, 1000, 16, Kind::Colour}, std::string(std::size_t{500} * 6001, '\0')));
  EXPECT_TRUE(same_bits(black, Array({500, 1000}, Floats(500'000))));
}

TEST_F(Png, RefusesEveryTruncationAndEveryDamagedByte) {
  const std::string sound = png_bytes({1, 3}, from_hex("0007cc00"), chunk("tRNS", from_hex("0007")));
  for (std::size_t at = 0; at < sound.size(); ++at) {
    expect_refused(sound.substr(0, at), at < 8 ? "not a PNG" : "truncated");
    std::string damaged = sound;
    damaged[at] ^= 1;
    expect_refused(damaged, at < 8 ? "not a PNG" : "damaged");
  }
}

TEST_F(Png, RefusesSizesBeforeAllocating) {
  expect_refused(png_bytes({16385, 16384}, ""), "268435456 in all");
  expect_refused(png_bytes({1, 1'000'001}, ""), "1000000 pixels a side");
  expect_refused(png_bytes({16384, 16384}, ""), "cannot hold 16384 rows of 16384 pixels");
  expect_refused(png_bytes({2, 1}, from_hex("0000")), "Not enough image data");
}

TEST_F(Png, WritesGreyAndColour) {
  EXPECT_THAT(written(Array({2, 3}, Floats{0, 0.2f, 0.5f, 0.999f, 1, 0.001f})),
              ElementsAre(0, 51, 128, 255, 255, 0));
  EXPECT_THAT(written(Array({2, 1}, {3}, Floats{1, 0, 0.2f, 0, 0.4f, 1})),
              ElementsAre(255, 0, 51, 0, 102, 255));
}

TEST_F(Png, WritesBytesAndColoursAsTheyAre) {
  const std::vector<std::uint8_t> bytes{0, 1, 2, 3, 127, 128, 129, 200, 252, 253, 254, 255};
  EXPECT_EQ(written(Array({3, 4}, bytes)), bytes);
  EXPECT_EQ(written(Array({2, 2}, {3}, bytes)), bytes);
  EXPECT_EQ(written(Array({2, 2}, {3}, bytes).as(Element::Color)), bytes);
  EXPECT_EQ(written(Array({1, 3}, {4}, bytes).as(Element::Color)), bytes);
  EXPECT_THAT(written(Array({1, 2}, std::vector<std::uint8_t>{1, 5}), 0, 5), ElementsAre(51, 255));
}

TEST_F(Png, ReadsColour) {
  const auto read_color = [&](const Header& header, const std::string& hex) {
    const Array image = read_png_color(file_holding(path, png_bytes(header, from_hex("00" + hex))));
    EXPECT_EQ(image.type(), (FieldType{{1, header.columns}, {3}, Element::Color}));
    return image.to_vector<std::uint8_t>();
  };
  EXPECT_THAT(read_color({1, 2, 8, Kind::Colour}, "010203fdfeff"), ElementsAre(1, 2, 3, 253, 254, 255));
  EXPECT_THAT(read_color({1, 1}, "80"), ElementsAre(128, 128, 128));
  EXPECT_THAT(read_color({1, 1, 16, Kind::Colour}, "00800081ff00"), ElementsAre(0, 1, 254));
  EXPECT_THAT(read_color({1, 1, 8, Kind::ColourAlpha}, "ff000033"), ElementsAre(255, 204, 204));
}

TEST_F(Png, WritesTheRangeFromBlackToWhite) {
  const Array values({1, 5}, Floats{-9, -2, 0, 8, 9});
  EXPECT_THAT(written(values, -2, 8), ElementsAre(0, 0, 51, 255, 255));
  EXPECT_THAT(written(values, 8, -2), ElementsAre(255, 255, 204, 0, 0));
  EXPECT_THAT(written(Array({1, 3}, std::vector{-1e308, -6e307, 1e308}), -1e308, 1e308),
              ElementsAre(0, 51, 255));
}

TEST_F(Png, WritesNaNAsBlackAndClampsInfinities) {
  using Limits = std::numeric_limits<float>;
  EXPECT_THAT(written(Array({1, 3}, Floats{Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()})),
              ElementsAre(0, 255, 0));
}

TEST_F(Png, ARefusedWriteKeepsTheOldFile) {
  file_holding(path, "old");
  const Array dot({1, 1}, Floats{0});
  EXPECT_THAT([&] { write_png(path, Array({2}, Floats(2))); },
              fails_with<TypeError>("a.png", "2-D", "float32{2}"));
  EXPECT_THAT([&] { write_png(path, Array({1, 1}, {2}, Floats(2))); }, fails_with<TypeError>("{1, 1}x{2}"));
  EXPECT_THAT([&] { write_png(path, Array({1, 1'000'001}, Floats(1'000'001))); },
              fails_with("at most 1000000"));
  EXPECT_THAT([&] { write_png(path, dot.as(Element::Complex64)); }, fails_with<TypeError>("a.png", "real"));
  EXPECT_THAT([&] { write_png(path, dot, 3, 3); }, fails_with("not 3 and 3"));
  EXPECT_THAT([&] { write_png(path, dot, 0, HUGE_VAL); }, fails_with("not 0 and inf"));
  EXPECT_EQ(bytes_of(path), "old");
}

}  // namespace
}  // namespace pinion::testing
