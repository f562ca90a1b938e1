#include <complex>

#include "evaluation.hpp"

namespace pinion::testing {
namespace {

using enum Element;
using ::testing::ElementsAre;

constexpr std::array rising = {Bool, UInt8, Int32, Float16, Float32, Float64, Complex64, Complex128, Color};

class Elements : public GraphTest {
 protected:
  Field vectors(Element element) { return g.full({{2}, {3}, element}); }

  /// The names of the elements that `function` gives for a field of each element in turn.
  std::string results_of(const std::function<Field(const Field&)>& function) {
    std::string names;
    for (const Element element : rising)
      names += (names.empty() ? "" : " ") + to_string(function(vectors(element)).element());
    return names;
  }
};

TEST_F(Elements, TwoFieldsMeetInTheNarrowestThatHoldsBoth) {
  const std::array table = {
      "bool uint8 int32 float16 float32 float64 complex64 complex128 float32",
      "uint8 uint8 int32 float16 float32 float64 complex64 complex128 float32",
      "int32 int32 int32 float32 float32 float64 complex64 complex128 float32",
      "float16 float16 float32 float16 float32 float64 complex64 complex128 float32",
      "float32 float32 float32 float32 float32 float64 complex64 complex128 float32",
      "float64 float64 float64 float64 float64 float64 complex128 complex128 float64",
      "complex64 complex64 complex64 complex64 complex64 complex128 complex64 complex128 complex64",
      "complex128 complex128 complex128 complex128 complex128 complex128 complex128 complex128 complex128",
      "float32 float32 float32 float32 float32 float64 complex64 complex128 color"};
  for (std::size_t k = 0; k < rising.size(); ++k)
    EXPECT_EQ(results_of([&](const Field& x) { return where(1, vectors(rising[k]), x); }), table[k]);
}

TEST_F(Elements, ArithmeticWidensNarrowTypes) {
  EXPECT_EQ(results_of([](const Field& x) { return x + x; }),
            "int32 int32 int32 float32 float32 float64 complex64 complex128 color");
  EXPECT_EQ(results_of([](const Field& x) { return x / x; }),
            "float32 float32 float32 float32 float32 float64 complex64 complex128 color");
}

TEST_F(Elements, ANumberWidensOnlyAFieldThatCannotHoldItsKind) {
  const auto beside = [&](const Operand& number) {
    return results_of([&](const Field& x) { return where(1, x, number); });
  };
  const std::string floats = " float16 float32 float64 complex64 complex128 color";
  EXPECT_EQ(beside(1), "bool uint8 int32" + floats);
  EXPECT_EQ(beside(255), "int32 uint8 int32" + floats);
  EXPECT_EQ(beside(256), "int32 int32 int32" + floats);
  EXPECT_EQ(beside(-1), "int32 int32 int32" + floats);
  EXPECT_EQ(beside(1.0), "float32 float32 float32" + floats);
  EXPECT_EQ(beside(std::complex(1.0, 0.0)),
            "complex64 complex64 complex64 complex64 complex64 complex128 complex64 complex128 complex64");
}

TEST_F(Elements, ColourStaysColourBesideARealScalarField) {
  EXPECT_EQ(results_of([&](const Field& x) { return vector_element(x, 0) * vectors(Color); }),
            "color color color color color color complex64 complex128 color");
}

TEST_F(Elements, SmallTensorsHoldFourRealNumbersOrOneComplex) {
  EXPECT_TRUE(is_small_tensor_field(g.full({{9}, {2, 2}})));
  EXPECT_TRUE(is_small_tensor_field(g.full({{9}, {}, Complex64})));
  EXPECT_TRUE(is_big_tensor_field(g.full({{9}, {5}})));
  EXPECT_TRUE(is_big_tensor_field(g.full({{9}, {2}, Complex64})));
}

TEST(Array, TakesItsElementFromItsValues) {
  EXPECT_EQ(to_string(Array({2}, std::vector{true, false}).type()), "bool{2}");
  EXPECT_EQ(to_string(Array({1}, std::vector<std::uint8_t>{7}).type()), "uint8{1}");
  EXPECT_EQ(to_string(Array({1}, std::vector{7}).type()), "int32{1}");
  const Array pairs({}, {2}, std::vector<std::complex<float>>{{1, 2}, {3, 4}});
  EXPECT_EQ(to_string(pairs.type()), "complex64{}x{2}");
  EXPECT_EQ(pairs.bytes().size(), 16U);
  EXPECT_THAT(pairs.to_vector<std::complex<double>>(),
              ElementsAre(std::complex(1.0, 2.0), std::complex(3.0, 4.0)));
}

TEST(Array, TruncatesAndSaturatesIntegers) {
  const Array numbers = row({-1.9F, 0.5F, 300, 3e9F, not_a_number});
  EXPECT_THAT(numbers.to_vector<std::int32_t>(), ElementsAre(-1, 0, 300, INT32_MAX, 0));
  EXPECT_THAT(numbers.to_vector<std::uint8_t>(), ElementsAre(0, 0, 255, 255, 0));
  EXPECT_THAT(row({0, -0.0F, 0.5F, not_a_number}).to_vector<bool>(), ElementsAre(false, false, true, true));
}

TEST(Array, HoldsHalvesAndColourInFewBytes) {
  const Array halves = row({2049, 2051, 65520}).as(Float16);
  EXPECT_EQ(halves.bytes().size(), 6U);
  EXPECT_THAT(halves.to_vector<float>(), ElementsAre(2048, 2052, infinity));
  const Array channels = row({-1, 0.2F, 2}).as(Color);
  EXPECT_THAT(channels.to_vector<std::uint8_t>(), ElementsAre(0, 51, 255));
  EXPECT_THAT(channels.to_vector<float>(), ElementsAre(0, 0.2F, 1));
  EXPECT_EQ(channels.at(2), 1);
}

TEST(Array, NeverDropsAnImaginaryPart) {
  const Array pairs = row({1, 2}).as(Complex64);
  EXPECT_THAT([&] { pairs.at(0); }, fails_with<TypeError>("real values", "complex64{2}"));
  EXPECT_THAT([&] { pairs.to_vector<float>(); }, fails_with<TypeError>("a complex element type", "float32"));
}

TEST_F(Elements, AnArrayConvertsAsAFieldDoes) {
  const Array numbers = doubles({9}, {-0.0, 0.3, -1.9, 254.6, 2051, 1e10, -1e300, 1e-42, not_a_number});
  for (const Element from : rising) {
    for (const Element to : rising) {
      if (is_complex(from) && !is_complex(to)) continue;
      EXPECT_TRUE(gives(cast(g.constant(numbers.as(from)), to), numbers.as(from).as(to))) << to_string(from);
    }
  }
}

TEST_F(Elements, AFillConvertsAsAnArrayDoes) {
  for (const Element element : rising) {
    for (const double fill : {-0.0, 0.3, -2.7, 300.0, 1e10, std::nan("")}) {
      const Array expected = Array({2}, {2}, std::vector(4, fill)).as(element);
      EXPECT_TRUE(gives(g.full(expected.type(), fill), expected)) << fill;
    }
    const Array seven = doubles({}, {7}).as(element);
    EXPECT_TRUE(gives(g.state("state " + to_string(element), {}, 7, element), seven));
    EXPECT_TRUE(gives(g.parameter("parameter " + to_string(element), 7, element), seven));
    EXPECT_TRUE(gives(g.coordinate({1, 3}, 1, element), doubles({1, 3}, {0, 1, 2}).as(element)));
  }
}

TEST(SameBits, TellsEachElementsValuesApart) {
  for (const Element element : rising)
    EXPECT_FALSE(same_bits(row({0, 1}).as(element), row({0, 0}).as(element)));
  const auto pair = [](float imaginary) { return Array({}, std::vector{std::complex(1.0F, imaginary)}); };
  EXPECT_FALSE(same_bits(pair(0), pair(-0.0F)));
  EXPECT_FALSE(close_to(pair(0), pair(not_a_number), 1));
  EXPECT_FALSE(close_to(pair(0), pair(0.2F), 0.1));
}

}  // namespace
}  // namespace pinion::testing
