#include <complex>

#include "evaluation.hpp"
#include "support/refusal.hpp"

namespace pinion::testing {
namespace {

class Misuse : public GraphTest {
 protected:
  Field x = g.full({{4, 6}});
  Field other = g.full({{5}});
  Field point = g.full({});
  Field whole = g.full({{4, 6}, {}, Element::Int32});
  Field z = g.full({{4, 6}, {}, Element::Complex64});
  Field pairs = g.full({{4, 6}, {2}});
  Field matrices = g.full({{4, 6}, {2, 2}});
  Field block = g.full({{2, 3, 4}});
  Field empty;

  const std::string real = "real values, got";
  const std::string equal_grids = "equal grids, or a 0-D field";
  const std::string same_size = "Border::Zero, Clamp, Cyclic or Mirror, got Border::";
};

TEST_F(Misuse, OrderAndRoundingNeedRealValues) {
  REFUSAL(z < x).says("operator<", "real values", "complex64{4, 6} and float32{4, 6}");
  REFUSAL(x == std::complex(1.0, 0.0)).mentions("operator==", real);
  REFUSAL(z % 2).mentions("operator%", real);
  REFUSAL(floor_divide(z, 2)).mentions("floor_divide", real);
  REFUSAL(z && x).mentions("operator&&", real);
  REFUSAL(x || z).mentions("operator||", real);
  REFUSAL(!z).says("operator!", "real values", "complex64{4, 6}");
  REFUSAL(min(z, x)).mentions("min", real);
  REFUSAL(max(z, 0)).mentions("max", real);
  REFUSAL(clamp(z, x, x)).mentions("clamp", real);
  REFUSAL(atan2(z, 1)).mentions("atan2", real);
  REFUSAL(where(z, x, x)).mentions("where", "a real condition");
}

TEST_F(Misuse, FunctionsOfOneFieldSpeakInTheirOwnNames) {
  struct Function {
    const char* name;
    Field (*call)(const Field&, Location);
  };
  const std::vector<Function> real_only = {{"floor", floor},
                                           {"ceil", ceil},
                                           {"round", round},
                                           {"signum", signum},
                                           {"sin", sin},
                                           {"cos", cos},
                                           {"tan", tan},
                                           {"asin", asin},
                                           {"acos", acos},
                                           {"atan", atan},
                                           {"sinh", sinh},
                                           {"cosh", cosh},
                                           {"tanh", tanh},
                                           {"complex", complex},
                                           {"color_field", color_field},
                                           {"to_color_field", to_color_field},
                                           {"to_scalar_field", to_scalar_field}};
  for (const Function& f : real_only)
    REFUSAL(f.call(z, Location())).says(f.name, "real values", "complex64{4, 6}");
  const std::vector<Function> on_any = {{"copy", copy},
                                        {"is_nan", is_nan},
                                        {"is_finite", is_finite},
                                        {"real_part", real_part},
                                        {"imaginary_part", imaginary_part},
                                        {"magnitude", magnitude},
                                        {"phase", phase},
                                        {"conjugate", conjugate},
                                        {"to_generic_complex_field", to_generic_complex_field},
                                        {"transpose", transpose},
                                        {"supersample", supersample}};
  for (const Function& f : on_any) REFUSAL(f.call(empty, Location())).mentions(f.name, "an empty Field");
  for (const Function& f : {Function{"red", red}, {"green", green}, {"blue", blue}, {"luminance", luminance}})
    REFUSAL(f.call(pairs, Location())).says(f.name, "a field of 3 or 4 channels", "float32{4, 6}x{2}");
}

TEST_F(Misuse, ComposedArithmeticNamesTheOperatorThatWasWritten) {
  const std::string got = "complex64{4, 6} and complex64{5}";
  const Field line = complex(other);
  REFUSAL((z * line)).says("operator*", equal_grids, got);
  REFUSAL(z / line).says("operator/", equal_grids, got);
  REFUSAL(pow(z, line)).says("pow", equal_grids, got);
  REFUSAL(x && other).mentions("operator&&", equal_grids);
  REFUSAL(clamp(x, 0, other)).mentions("clamp", equal_grids);
  REFUSAL(complex(x, other)).mentions("complex", equal_grids);
  REFUSAL(polar_complex(x, other)).mentions("polar_complex", equal_grids);
  // A refusal inside another operator must not leave that one speaking.
  REFUSAL(x + other).mentions("operator+", equal_grids);
}

TEST_F(Misuse, BitsNeedIntegers) {
  REFUSAL(bitwise_and(x, 1)).mentions("bitwise_and", "integers or bools");
  REFUSAL(bitwise_or(whole, 0.5)).mentions("bitwise_or", "integers or bools");
  REFUSAL(bitwise_xor(whole, x)).mentions("bitwise_xor", "integers or bools");
  REFUSAL(left_shift(x, 1)).mentions("left_shift", "integers or bools");
  REFUSAL(right_shift(whole, x)).mentions("right_shift", "integers or bools");
  REFUSAL(whole + (1LL << 31))
      .mentions("operator+", "a number that int32 holds, got int32{4, 6} and a number and 2147483648");
}

TEST_F(Misuse, ConversionsCheckElementAndTensor) {
  REFUSAL(cast(z, Element::Float32)).mentions("cast", "take its real_part or magnitude");
  REFUSAL(cast(x, static_cast<Element>(99))).mentions("cast", "a known element type");
  REFUSAL(complex(z, x)).mentions("complex", real);
  REFUSAL(polar_complex(x, z)).mentions("polar_complex", real);
  REFUSAL(color_field(pairs)).mentions("color_field", "a scalar field or one of 3 channels");
  REFUSAL(color_field(x, x, other)).mentions("color_field", "scalar fields of one type");
  REFUSAL(to_scalar_field(pairs)).mentions("to_scalar_field", "a scalar field");
  REFUSAL(to_vector_field(x)).mentions("to_vector_field", "a field of vectors");
  REFUSAL(to_matrix_field(pairs)).mentions("to_matrix_field", "a field of matrices");
  REFUSAL(to_complex_field(pairs)).mentions("to_complex_field", "a scalar field");
  REFUSAL(to_complex_vector_field(x)).mentions("to_complex_vector_field", "a field of vectors");
}

TEST_F(Misuse, BoxesMustLieWithinTheField) {
  REFUSAL(slice(x, {{0, 5}})).mentions("slice", "{0, 5, 1} for axis 0");
  REFUSAL(slice(x, {{}, {3, 3}})).mentions("slice", "{3, 3, 1} for axis 1");
  REFUSAL(slice(x, {{-5, 2}})).mentions("slice", "{-5, 2, 1} for axis 0");
  REFUSAL(slice(x, {{0, 4, 0}})).mentions("slice", "step forwards");
  REFUSAL(slice(x, {{}, {}, {}})).mentions("slice", "3 ranges");
  REFUSAL(slice(x, 4)).mentions("slice", "index 4");
  REFUSAL(slice(point, 0)).mentions("slice", "within the first grid axis");
  REFUSAL(slice(x, other)).mentions("slice", "a 0-D scalar index");
  REFUSAL(slice(x, complex(point))).mentions("slice", real);
  REFUSAL(trim(x, {4, 7})).mentions("trim", "no longer on any axis");
  REFUSAL(trim(x, {4})).mentions("trim", "and {4}");
  REFUSAL(trim(x, {0, 6})).mentions("trim", "at least 1 long");
  REFUSAL(assign(x, {{0, 9}}, 1)).mentions("assign", "{0, 9, 1} for axis 0");
  REFUSAL(assign(x, {{0, 2}}, other)).mentions("assign", "on the box {2, 6}");
  REFUSAL(assign(x, {}, pairs)).mentions("assign", "on the box {4, 6}");
  REFUSAL(assign(x, {}, z)).mentions("assign", "a real value for a real field");
}

TEST_F(Misuse, JoinedFieldsMustMatch) {
  REFUSAL(stack({})).mentions("stack", "at least one field");
  REFUSAL(stack({x, whole})).says("stack", "fields of one type", "float32{4, 6} and int32{4, 6}");
  REFUSAL(stack({block})).mentions("stack", "at most 3 grid axes");
  REFUSAL(concat({})).mentions("concat", "at least one field");
  REFUSAL(concat({x, other})).mentions("concat", "differ only along axis 0");
  REFUSAL(concat({x, pairs})).mentions("concat", "differ only along axis 0");
  REFUSAL(concat({pairs, x}, -1)).mentions("concat", "differ only along axis -1");
  REFUSAL(concat({x, x}, 2)).mentions("concat", "axis 2");
  REFUSAL(select({}, point)).mentions("select", "at least one field to choose from");
  REFUSAL(select({x, whole}, point)).mentions("select", "fields of one type");
  REFUSAL(select({x}, pairs)).mentions("select", "a real scalar index");
  REFUSAL(select({x}, other)).mentions("select", equal_grids);
  REFUSAL(complex_vector_field({pairs})).mentions("complex_vector_field", "scalar fields of one type");
  REFUSAL(matrix_field({x, x})).mentions("matrix_field", "fields of vectors of one type");
  REFUSAL(matrix_row(matrices, 2)).mentions("matrix_row", "that have a row 2");
  REFUSAL(matrix_row(pairs, 0)).mentions("matrix_row", "a field of matrices");
  REFUSAL(vector_elements(x, pairs)).mentions("vector_elements", "a field of vectors");
  REFUSAL(vector_elements(pairs, z)).mentions("vector_elements", "real indices");
  REFUSAL(vector_elements(pairs, other)).mentions("vector_elements", equal_grids);
}

TEST_F(Misuse, NewShapesMustBeSound) {
  REFUSAL(reshape(x, {5, 5})).says("reshape", "the same count of numbers", "float32{4, 6} and float32{5, 5}");
  REFUSAL(reshape(x, {-1, 6})).mentions("reshape", "at least 1 long");
  REFUSAL(reshape(x, {2, 2, 2, 3})).mentions("reshape", "at most 3 grid axes");
  REFUSAL(permute_axes(pairs, {1, 0})).mentions("permute_axes", "the order {1, 0}");
  REFUSAL(permute_axes(x, {1, 1})).mentions("permute_axes", "once");
  REFUSAL(flip(x, 2)).mentions("flip", "2");
  REFUSAL(flip(x, {1, -1})).mentions("flip", "{1, -1}");
  REFUSAL(replicate(x, {1, 1, 1, 1})).mentions("replicate", "at most 3 grid axes");
  REFUSAL(spread(x, 3, 2)).mentions("spread", "axis 3");
  REFUSAL(spread(x, 0, 0)).mentions("spread", "at least 1 long");
  REFUSAL(spread(block, 0, 2)).mentions("spread", "at most 3 grid axes");
  REFUSAL(pad(x, {1}, {1, 1})).mentions("pad", "widths {1}");
  REFUSAL(pad(x, {1, 1}, {1, -1})).mentions("pad", "widths {1, -1}");
  REFUSAL(pad(x, {1LL << 40, 0}, {0, 1LL << 40})).mentions("pad", "2^40");
  REFUSAL(pad(x, {1, 1}, {1, 1}, Border::Valid)).mentions("pad", same_size + "Valid");
  REFUSAL(expand(x, Border::Zero, {8, 5})).mentions("expand", "at least as long");
  REFUSAL(expand(x, Border::Full, {8, 8})).mentions("expand", same_size + "Full");
  REFUSAL(subfields(x, 5)).mentions("subfields", "side 5");
  REFUSAL(subfields(pairs, 2)).mentions("subfields", "a scalar field");
  REFUSAL(subfields(point, 1)).mentions("subfields", "at least one grid axis");
}

TEST_F(Misuse, IndicesMustSuitTheField) {
  REFUSAL(gather(x, {})).mentions("gather", "at least one index");
  REFUSAL(gather(x, {0, 0, 0})).mentions("gather", "at most one for each axis");
  REFUSAL(gather(x, {whole, other})).mentions("gather", equal_grids);
  REFUSAL(gather(x, {z})).says("gather", "real values", "float32{4, 6} and complex64{4, 6}");
  REFUSAL(gather(x, {block})).mentions("gather", "at most 3 grid axes");
  REFUSAL(gather(x, {0}, Border::Valid)).mentions("gather", same_size + "Valid");
  REFUSAL(scatter_add(x, {whole}, 1)).mentions("scatter_add", "an index for each grid axis");
  REFUSAL(scatter_add(other, {pairs}, 1)).mentions("scatter_add", "real scalar indices");
  REFUSAL(scatter_add(other, {z}, 1)).mentions("scatter_add", "real scalar indices");
  REFUSAL(scatter_add(other, {std::complex(1.0, 1.0)}, 1)).mentions("scatter_add", "real scalar indices");
  REFUSAL(scatter_add(other, {whole}, other)).mentions("scatter_add", equal_grids);
  REFUSAL(scatter_add(other, {whole}, pairs)).mentions("scatter_add", "broadcast to the field's");
  REFUSAL(scatter_add(g.full({{1LL << 32}}), {whole}, 1)).mentions("scatter_add", "fewer than 2^31");
  REFUSAL(histogram(x, 0, 0, 1)).mentions("histogram", "0 bins");
  REFUSAL(histogram(x, 4, 1, 1)).mentions("histogram", "[1, 1]");
  REFUSAL(histogram(x, 4, 0, infinity)).mentions("histogram", "finite ends");
  REFUSAL(histogram(x, 4, x, 1)).mentions("histogram", "0-D scalar fields as the ends");
  REFUSAL(histogram(z, 4, 0, 1)).mentions("histogram", real);
}

TEST_F(Misuse, ResamplingChecksItsSteps) {
  const std::string components = "a component for each grid axis";
  REFUSAL(shift_cyclic(x, {1})).mentions("shift_cyclic", "offsets {1}");
  REFUSAL(warp(x, x)).mentions("warp", components);
  REFUSAL(warp(block, pairs)).mentions("warp", components);
  REFUSAL(warp(x, complex(pairs))).mentions("warp", "real vectors");
  REFUSAL(warp(x, 1)).mentions("warp", "in place of the number");
  REFUSAL(warp(x, pairs, Border::Full)).mentions("warp", same_size + "Full");
  REFUSAL(subfield(x, pairs, {2, 2})).mentions("subfield", "a 0-D origin");
  REFUSAL(subfield(x, std::vector{1, 1}, {2})).mentions("subfield", "as many axes");
  REFUSAL(subfield(x, std::vector{1, 1}, {2, 0})).mentions("subfield", "at least 1 long");
  REFUSAL(downsample(x, 0)).mentions("downsample", "factor 0, phase 0");
  REFUSAL(downsample(other, 2, 1)).mentions("downsample", "slice takes any start and step");
  REFUSAL(upsample(x, 2, 2)).mentions("upsample", "factor 2, phase 2");
  REFUSAL(upsample(x, 1 << 20)).mentions("upsample", "2^40");
  REFUSAL(resize(x, {3})).mentions("resize", "for each grid axis");
  REFUSAL(resize(x, {3, 0})).mentions("resize", "at least 1");
}

TEST_F(Misuse, SourcesCheckTheirTypes) {
  REFUSAL(g.full({{0}})).mentions("full", "at least 1 long");
  REFUSAL(g.full({{}, {1, 1, 1, 1, 1, 1}})).mentions("full", "at most 5 tensor axes");
  REFUSAL(g.step_number(Element::UInt8)).says("step_number", "int32, float32 or float64", "uint8");
  REFUSAL(g.uniform({2}, 1, Element::Int32)).says("uniform", "float32 or float64", "int32");
  REFUSAL(g.normal({1, 1, 1, 1}, 1)).mentions("normal", "at most 3 grid axes");
  REFUSAL(random(x, 25)).mentions("random", "25 bits");
  REFUSAL(random(x, 0)).mentions("random", "1 to 24 bits");
  REFUSAL(random(whole, 8)).mentions("random", "real floats or of colour");
}

}  // namespace
}  // namespace pinion::testing
