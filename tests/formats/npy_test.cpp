// The dictionaries and hexadecimal values of the sound files here are those that NumPy 1.24 writes.

#include <sys/stat.h>

#include <limits>

#include "formats/bytes.hpp"
#include "pinion/formats.hpp"
#include "support/checks.hpp"

namespace pinion::testing {
namespace {

using Floats = std::vector<float>;
using Doubles = std::vector<double>;

class Npy : public ::testing::Test {
 protected:
  std::filesystem::path file(const std::string& bytes) const { return file_holding(folder / "a.npy", bytes); }

  std::filesystem::path file(const std::string& dtype, const std::string& shape,
                             const std::string& hex) const {
    return file(npy_bytes(npy_dictionary(dtype, shape), hex));
  }

  std::string written(const Array& array) const {
    write_npy(folder / "out.npy", array);
    return bytes_of(folder / "out.npy");
  }

  static void expect_refused(const std::filesystem::path& path, const std::string& cause) {
    EXPECT_THAT([&] { read_npy(path, Element::Float32); }, fails_with(path.string(), cause));
  }

  const ScratchFolder folder;
  const Array matrix{{2, 3}, Floats{1, 2, 3, 4, 5, -0.5}};
  const std::string matrix_bytes =
      npy_bytes(npy_dictionary("<f4", "(2, 3)"), "0000803f0000004000004040000080400000a040000000bf");
};

TEST_F(Npy, ReadsFloatsInEitherByteOrder) {
  EXPECT_TRUE(same_bits(read_npy(file(matrix_bytes)), matrix));
  EXPECT_TRUE(same_bits(read_npy(file("<f8", "()", "9a9999999999b93f")), Array({}, Doubles{0.1})));
  EXPECT_TRUE(same_bits(read_npy(file(">f8", "(2,)", "3ff8000000000000c000000000000000")),
                        Array({2}, Doubles{1.5, -2})));
}

TEST_F(Npy, ReadsVersionsTwoAndThree) {
  const Array expected({2}, Floats{1.5, -2});
  EXPECT_TRUE(
      same_bits(read_npy(file(npy_bytes(npy_dictionary(">f4", "(2,)"), "3fc00000c0000000", 2))), expected));
  EXPECT_TRUE(
      same_bits(read_npy(file(npy_bytes(npy_dictionary("<f4", "(2,)"), "0000c03f000000c0", 3))), expected));
}

TEST_F(Npy, ReadsOtherSpellingsOfTheHeader) {
  const std::string dictionary = R"({"shape":(1L,2L),"fortran_order":False,"descr":"<f4"})";
  EXPECT_TRUE(
      same_bits(read_npy(file(npy_bytes(dictionary, "0000c03f000000c0"))), Array({1, 2}, Floats{1.5, -2})));
}

TEST_F(Npy, ReadsFortranOrder) {
  const auto path = file(npy_bytes(npy_dictionary("|u1", "(2, 3, 2)", "True"), "00060208040a01070309050b"));
  EXPECT_TRUE(same_bits(read_npy(path, Element::Float32),
                        Array({2, 3, 2}, Floats{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})));
}

TEST_F(Npy, ReadsFortranOrderAcrossChunks) {
  constexpr std::size_t rows = 301;
  constexpr std::size_t columns = 499;
  std::string bytes = npy_bytes(npy_dictionary("|u1", "(301, 499)", "True"), "");
  Floats expected(rows * columns);
  for (std::size_t at = 0; at < expected.size(); ++at) {
    bytes += static_cast<char>(at % 251);
    expected[at % rows * columns + at / rows] = static_cast<float>(at % 251);
  }
  EXPECT_TRUE(same_bits(read_npy(file(bytes), Element::Float32), Array({rows, columns}, expected)));
}

TEST_F(Npy, ConvertsBooleansAndIntegers) {
  const std::vector<std::tuple<std::string, std::string, Doubles>> cases{
      {"|b1", "0100", {1, 0}},
      {"|i1", "807e", {-128, 126}},
      {"|u1", "03fe", {3, 254}},
      {"<i2", "0080fe7f", {-32768, 32766}},
      {">i2", "80007ffe", {-32768, 32766}},
      {"<u2", "0300feff", {3, 65534}},
      {"<i4", "00000080feffff7f", {-2147483648., 2147483646.}},
      {">u4", "00000003fffffffe", {3, 4294967294.}},
      {"<i8", "0000000000000080feffffffffffff7f", {-0x1p63, 0x1p63}},
      {">u8", "0000000000000003fffffffffffffffe", {3, 0x1p64}},
  };
  for (const auto& [dtype, hex, values] : cases) {
    for (const Element element : {Element::Float32, Element::Float64}) {
      EXPECT_TRUE(same_bits(read_npy(file(dtype, "(2,)", hex), element), Array({2}, values).as(element)))
          << dtype;
    }
  }
}

TEST_F(Npy, ConvertsFloats) {
  using Limits = std::numeric_limits<float>;
  EXPECT_TRUE(
      same_bits(read_npy(file("<f2", "(7,)", "003c00c1ff7b0100007c0080007e"), Element::Float32),
                Array({7}, Floats{1, -2.5, 65504, 0x1p-24, Limits::infinity(), -0.0, Limits::quiet_NaN()})));
  EXPECT_TRUE(
      same_bits(read_npy(file(">f2", "(2,)", "3c00c100"), Element::Float64), Array({2}, Doubles{1, -2.5})));
  EXPECT_TRUE(
      same_bits(read_npy(file("<f8", "()", "9a9999999999b93f"), Element::Float32), Array({}, Floats{0.1f})));
}

TEST_F(Npy, ConvertsOnlyWhenAsked) {
  EXPECT_THAT([&] { read_npy(file("<u2", "(1,)", "03fe")); },
              fails_with("a.npy", "'<u2'", "Element::Float32"));
}

TEST_F(Npy, WritesWhatNumPyWrites) {
  EXPECT_EQ(written(matrix), matrix_bytes);
  EXPECT_EQ(written(matrix.with_grid_rank(1)), matrix_bytes);
  EXPECT_EQ(written(Array({}, Doubles{0.1})), npy_bytes(npy_dictionary("<f8", "()"), "9a9999999999b93f"));
  EXPECT_EQ(written(Array({2}, Floats{1.5, -2})),
            npy_bytes(npy_dictionary("<f4", "(2,)"), "0000c03f000000c0"));
}

TEST_F(Npy, WritesAndReadsEveryElementType) {
  const std::vector<std::tuple<Element, std::string, std::string>> cases{
      {Element::Bool, "|b1", "0001"},
      {Element::UInt8, "|u1", "0003"},
      {Element::Int32, "<i4", "0000000003000000"},
      {Element::Float16, "<f2", "00000042"},
      {Element::Complex64, "<c8", "00000000000000000000404000000000"},
      {Element::Complex128, "<c16", std::string(44, '0') + "0840" + std::string(16, '0')},
  };
  for (const auto& [element, dtype, hex] : cases) {
    const Array array = Array({2}, Floats{0, 3}).as(element);
    EXPECT_EQ(written(array), npy_bytes(npy_dictionary(dtype, "(2,)"), hex));
    EXPECT_TRUE(same_bits(read_npy(file(dtype, "(2,)", hex)), array));
  }
}

TEST_F(Npy, ColourIsStoredAsBytes) {
  const Array color = Array({3}, Floats{0, 0.2f, 1}).as(Element::Color);
  const std::string bytes = npy_bytes(npy_dictionary("|u1", "(3,)"), "0033ff");
  EXPECT_EQ(written(color), bytes);
  EXPECT_TRUE(same_bits(read_npy(file(bytes), Element::Color), color));
}

TEST_F(Npy, SwapsEachPartOfAComplexNumber) {
  EXPECT_TRUE(same_bits(read_npy(file(">c8", "()", "3fc00000c0000000")),
                        Array({}, std::vector<std::complex<float>>{{1.5, -2}})));
}

TEST_F(Npy, AnyByteButZeroIsTrue) {
  EXPECT_TRUE(same_bits(read_npy(file("|b1", "(2,)", "00ff")), Array({2}, std::vector{false, true})));
}

TEST_F(Npy, ConversionsToIntegersTruncateAndSaturate) {
  EXPECT_TRUE(same_bits(read_npy(file("<f4", "(2,)", "0000c03f000000c0"), Element::UInt8),
                        Array({2}, std::vector<std::uint8_t>{1, 0})));
  EXPECT_TRUE(same_bits(read_npy(file("<i8", "(2,)", "0100000100000000feffffffffffff7f"), Element::Int32),
                        Array({2}, std::vector{16777217, 2147483647})));
}

TEST_F(Npy, AxesPastTheThirdAreTheTensor) {
  const Array array = random_array({{40, 50, 7}, {3, 2}, Element::Float64}, 1);
  EXPECT_TRUE(same_bits(read_npy(file(written(array))), array));
}

TEST_F(Npy, RefusesEveryTruncation) {
  for (std::size_t size = 0; size < matrix_bytes.size(); ++size) {
    expect_refused(file(matrix_bytes.substr(0, size)), size < 6 ? "not a NumPy" : "truncated");
  }
}

TEST_F(Npy, RefusesClaimsThatTheFileCannotBack) {
  expect_refused(file("<f8", "(1000000, 1000000)", "00"),
                 "needs 8000000000000 bytes of values, and it has 1");
  expect_refused(file("<f4", "(4294967296, 4294967296)", "00"), "at most 2^40 numbers");
  expect_refused(file("<f4", "(99999999999999999999,)", "00"), "64-bit integer");
  expect_refused(file("\x93NUMPY" + from_hex("0200ffffffff")), "header claims 4294967295 bytes");
}

TEST_F(Npy, RefusesShapesThatNoFieldHas) {
  expect_refused(file("<f4", "(0, 3)", ""), "at least 1 long");
  expect_refused(file("<f4", "(-1,)", "00000000"), "at least 1 long");
  expect_refused(file("<f4", "(1, 1, 1, 1, 1, 1, 1, 1, 1)", "00000000"), "at most 5 tensor axes");
}

TEST_F(Npy, RefusesOtherDtypes) {
  for (const std::string dtype : {"<c8", "<f16", "|O", "<U3", "<M8[s]", ""}) {
    expect_refused(file(dtype, "(1,)", std::string(32, '0')), "its dtype is '" + dtype + "'");
  }
  expect_refused(
      file(npy_bytes("{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (1,), }", "00000000")),
      "structured dtype");
}

TEST_F(Npy, RefusesDamagedHeaders) {
  expect_refused(file("\x93NUMPY" + from_hex("04007600")), "version is 4.0");
  expect_refused(file(npy_bytes("", "")), "expected '{'");
  expect_refused(file(npy_bytes("{'descr': '<f4', 'shape': ()}", "00000000")), "lacks");
  expect_refused(file(npy_bytes("{'shape': (), 'shape': ()}", "")), "'shape' twice");
  expect_refused(file(npy_bytes("{'colour': 1}", "")), "unknown key 'colour'");
  expect_refused(file(npy_bytes("{'descr", "")), "quoted name");
  expect_refused(file(npy_bytes(npy_dictionary("<f4", "()", "0"), "00000000")), "True or False");
  expect_refused(file(npy_bytes(npy_dictionary("<f4", "()") + "x", "00000000")), "nothing after");
  expect_refused(file("<f4", "(1 1)", "00000000"), "expected ')'");
}

TEST_F(Npy, RefusesWhatIsNoNumPyFile) {
  expect_refused(file("PK\3\4 as an .npz archive starts"), "not a NumPy .npy file");
  expect_refused(folder / "absent.npy", "No such file");
  expect_refused(folder.path(), "Is a directory");
  ASSERT_EQ(::mkfifo((folder / "pipe").c_str(), 0600), 0);
  expect_refused(folder / "pipe", "not a regular file");
}

TEST_F(Npy, AFailedWriteNamesTheFileAndTheCause) {
  EXPECT_THAT([&] { write_npy(folder / "absent/a.npy", matrix); },
              fails_with("absent/a.npy", "No such file"));
}

}  // namespace
}  // namespace pinion::testing
