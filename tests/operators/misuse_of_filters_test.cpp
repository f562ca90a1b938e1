// Misuse of reductions, linear algebra, convolutions, transforms and filters.

#include <cmath>

#include "pinion/graph.hpp"
#include "pinion/ops.hpp"
#include "support/refusal.hpp"

namespace pinion::testing {
namespace {

class FilterMisuse : public ::testing::Test {
 protected:
  Field field(const Shape& grid, const Shape& tensor = {}, Element element = Element::Float32) {
    return graph.full({grid, tensor, element});
  }

  Graph graph;
  const Field point = field({});
  const Field line = field({5});
  const Field image = field({4, 6});
  const Field vectors = field({4, 6}, {6});
  const Field matrices = field({4, 6}, {2, 3});
  const Field waves = field({4, 6}, {}, Element::Complex64);
  const Field taps = field({3, 3});
  const Field even_taps = field({3, 2});
};

TEST_F(FilterMisuse, AnEmptyFieldIsRefusedByName) {
  using Unary = Field (*)(const Field&, Location);
  const std::vector<std::pair<std::string, Unary>> operators = {
      {"field_reduce_sum", field_reduce_sum},
      {"reduce_sum", reduce_sum},
      {"normalize_l1", normalize_l1},
      {"normalize_l2", normalize_l2},
      {"fft", fft},
      {"fft_inverse", fft_inverse},
      {"dct", dct},
      {"dct_inverse", dct_inverse},
      {"dct_transposed", dct_transposed},
      {"dct_inverse_transposed", dct_inverse_transposed},
  };
  for (const auto& entry : operators)
    REFUSAL(entry.second(Field(), Location())).says(entry.first, "a field of a graph", "an empty Field");
}

TEST_F(FilterMisuse, ComplexNumbersHaveNoOrder) {
  const Field pairs = field({4}, {2}, Element::Complex64);
  REFUSAL(field_reduce_min(waves)).says("field_reduce_min", "real values", "complex64{4, 6}");
  REFUSAL(field_reduce_max(waves)).mentions("field_reduce_max", "real values");
  REFUSAL(field_reduce_median(waves)).mentions("field_reduce_median", "real values");
  REFUSAL(reduce_min(pairs)).mentions("reduce_min", "real values");
  REFUSAL(reduce_max(pairs)).mentions("reduce_max", "real values");
  REFUSAL(block_reduce_min(pairs, 1)).says("block_reduce_min", "real values", "complex64{4}x{2}");
  REFUSAL(amin(waves)).mentions("amin", "real values");
  REFUSAL(amax(waves)).mentions("amax", "real values");
  REFUSAL(median(waves)).mentions("median", "real values");
  REFUSAL(argmin(waves)).mentions("argmin", "real values");
  REFUSAL(argmax(waves)).mentions("argmax", "real values");
  REFUSAL(winner_take_all(waves)).mentions("winner_take_all", "real values");
  REFUSAL(max_position(waves)).mentions("max_position", "real values");
  REFUSAL(local_min(waves, taps)).mentions("local_min", "real values");
  REFUSAL(non_maximum_suppression(waves)).mentions("non_maximum_suppression", "real values");
  REFUSAL(median_filter(waves)).mentions("median_filter", "real values");
  REFUSAL(bilateral_filter(waves, taps, 1)).mentions("bilateral_filter", "real values");
  REFUSAL(domain_filter_rows(image, waves, 1)).mentions("domain_filter_rows", "real values");
}

TEST_F(FilterMisuse, Axes) {
  REFUSAL(sum(image, 2)).says("sum", "an axis of the grid or the tensor", "float32{4, 6} and axis 2");
  REFUSAL(mean(image, -3)).mentions("mean", "axis -3");
  REFUSAL(amax(image, {1, -1})).says("amax", "each axis once", "float32{4, 6} and axes {1, -1}");
  REFUSAL(argmin(point, 0)).mentions("argmin", "axis 0");
  REFUSAL(median(vectors, 3)).mentions("median", "axis 3");
  REFUSAL(cumsum(point, 0)).mentions("cumsum", "axis 0");
  REFUSAL(variance(image, 0, 4)).mentions("variance", "correction 4");
  REFUSAL(variance(image, 0, -1)).mentions("variance", "correction -1");
  REFUSAL(block_reduce_sum(vectors, 4)).mentions("block_reduce_sum", "factor 4");
  REFUSAL(block_reduce_min(vectors, 0)).mentions("block_reduce_min", "factor 0");
  REFUSAL(block_reduce_max(image, 1)).mentions("block_reduce_max", "a field of vectors");
}

TEST_F(FilterMisuse, CountsThatAnInt32CannotHold) {
  const Field huge = field({1 << 16, 1 << 15});
  REFUSAL(argmax(huge)).mentions("argmax", "max_position takes more");
  REFUSAL(median(huge)).mentions("median", "fewer than 2^31");
  REFUSAL(max_position(field({1LL << 31}))).mentions("max_position", "shorter than 2^31");
}

TEST_F(FilterMisuse, OperatorsThatNeedAGrid) {
  const std::string expected = "at least one grid axis";
  REFUSAL(max_position(point)).mentions("max_position", expected);
  REFUSAL(fft_rows(point)).mentions("fft_rows", expected);
  REFUSAL(fft_inverse_rows(point)).mentions("fft_inverse_rows", expected);
  REFUSAL(fft_columns(line)).mentions("fft_columns", "at least two grid axes");
  REFUSAL(fft_inverse_columns(line)).mentions("fft_inverse_columns", "at least two grid axes");
  REFUSAL(rfft(point)).mentions("rfft", expected);
  REFUSAL(laplacian(point, Border::Zero)).mentions("laplacian", expected);
  REFUSAL(forward_gradient(point)).mentions("forward_gradient", expected);
  REFUSAL(backward_gradient(point)).mentions("backward_gradient", expected);
  REFUSAL(central_gradient(point)).mentions("central_gradient", expected);
  REFUSAL(non_maximum_suppression(point)).mentions("non_maximum_suppression", expected);
  REFUSAL(median_filter(point)).mentions("median_filter", expected);
  REFUSAL(domain_transform_rows(point, 1, 1)).mentions("domain_transform_rows", expected);
}

TEST_F(FilterMisuse, ResultsWithTooManyAxes) {
  const Field deep = field({3}, {1, 1, 1, 1, 1});
  REFUSAL(forward_gradient(deep)).mentions("forward_gradient", "at most 5 tensor axes");
  REFUSAL(max_position(deep)).mentions("max_position", "at most 5 tensor axes");
  REFUSAL(local_max_position(deep, line)).mentions("local_max_position", "at most 5 tensor axes");
  REFUSAL(reverse_cross_dot(deep, field({3}))).mentions("reverse_cross_dot", "at most 3 grid axes");
  REFUSAL(outer_product(image, image)).mentions("outer_product", "at most 3 grid axes");
  REFUSAL(image ^ taps).mentions("operator^", "at most 3 grid axes");
}

TEST_F(FilterMisuse, Products) {
  const Field whole = field({5}, {}, Element::Int32);
  REFUSAL(dot(vectors, image)).says("dot", "equal tensor shapes", "float32{4, 6}x{6} and float32{4, 6}");
  REFUSAL(dot(image, line)).mentions("dot", "equal grids");
  REFUSAL(cross_dot(vectors, line)).mentions("cross_dot", "the tensor shape of the weights");
  REFUSAL(reverse_cross_dot(vectors, line)).mentions("reverse_cross_dot", "the grid of the weights");
  REFUSAL(whole ^ whole).mentions("operator^", "bitwise_xor");
  REFUSAL(line ^ 2).mentions("operator^", "in place of the number");
  REFUSAL(transform(matrices, vectors)).mentions("transform", "as many rows");
  REFUSAL(transform(vectors, vectors)).mentions("transform", "matrices");
  REFUSAL(transform(matrices, field({5}, {3}))).mentions("transform", "equal grids");
  REFUSAL(matmul(image, image)).mentions("matmul", "as many columns on the left as rows on the right");
  REFUSAL(matmul(field({2, 3, 3}), field({4, 3, 3}))).mentions("matmul", "equal batches");
  REFUSAL(matmul(point, line)).mentions("matmul", "at least one axis");
  REFUSAL(matmul(matrices, matrices)).mentions("matmul", "as many rows");
}

TEST_F(FilterMisuse, Matrices) {
  const Field squares = field({4, 6}, {3, 3});
  REFUSAL(transpose_matrices(vectors)).mentions("transpose_matrices", "a field of matrices");
  REFUSAL(transpose_vectors(matrices)).mentions("transpose_vectors", "a field of vectors");
  REFUSAL(invert_matrices(matrices)).mentions("invert_matrices", "square matrices");
  REFUSAL(determinant(image)).mentions("determinant", "square matrices");
  REFUSAL(determinant(field({}, {65, 65}))).mentions("determinant", "at most 64 rows");
  REFUSAL(solve(squares, vectors)).mentions("solve", "as many rows");
  REFUSAL(solve(squares, field({5}, {3}))).mentions("solve", "equal grids");
  REFUSAL(solve(field({5}, {3, 3}), field({2, 3, 4}, {3}))).mentions("solve", "equal grids");
  REFUSAL(condition_number(squares)).mentions("condition_number", "2x2");
}

TEST_F(FilterMisuse, Convolutions) {
  const Field whole = field({5}, {}, Element::Int32);
  const Border zero = Border::Zero;
  REFUSAL(convolve(image, line, zero)).mentions("convolve", "the same number of grid axes");
  REFUSAL(convolve(image, 2, zero)).mentions("convolve", "in place of the number");
  REFUSAL(convolve(image, even_taps, zero)).mentions("convolve", "odd sides under Border::Zero");
  REFUSAL(convolve(taps, image, Border::Valid)).mentions("convolve", "no larger than the field");
  REFUSAL(convolve(vectors, field({3, 3}, {2}), zero)).mentions("convolve", "shapes that broadcast");
  REFUSAL(convolve(whole, whole, zero, {.method = Method::Fft})).mentions("convolve", "floats");
  REFUSAL(cross_correlate(image, taps, zero, {0, 1})).mentions("cross_correlate", "factor 0");
  REFUSAL(cross_correlate(image, taps, zero, {1, -2})).mentions("cross_correlate", "factor -2");
  REFUSAL(cross_correlate(image, taps, Border::Clamp, {2})).mentions("cross_correlate", "upsampled");
  REFUSAL(convolve_separable(image, line, taps, zero)).mentions("convolve_separable", "1-D filters");
  const auto even = REFUSAL(cross_correlate_separable(image, line, field({2}), zero));
  even.says("cross_correlate_separable", "a filter with odd sides under Border::Zero",
            "float32{4, 6} and float32{5} and float32{2}");
  REFUSAL(gaussian_blur(image, -1)).mentions("gaussian_blur", "sigma -1");
  REFUSAL(gaussian_blur(image, std::nan(""))).mentions("gaussian_blur", "sigma nan");
  REFUSAL(cross_correlate_bank(image, taps, zero)).mentions("cross_correlate_bank", "tensors");
  REFUSAL(cross_correlate_bank(image, matrices, zero)).mentions("cross_correlate_bank", "odd sides");
}

TEST_F(FilterMisuse, Frames) {
  const Field bank = field({3, 3}, {6});
  const Field odd = field({3, 3}, {5});
  const Border zero = Border::Zero;
  REFUSAL(project_frame(matrices, bank, zero)).mentions("project_frame", "fields of vectors");
  REFUSAL(project_frame(vectors, bank, zero, {}, 4)).mentions("project_frame", "batch 4");
  REFUSAL(project_frame(vectors, bank, zero, {}, 0)).mentions("project_frame", "batch 0");
  REFUSAL(project_frame(vectors, bank, zero, {1, 1, Method::Fft})).mentions("project_frame", "Direct");
  REFUSAL(back_project_frame(vectors, odd, zero)).mentions("back_project_frame", "multiple of 6");
  const auto images = REFUSAL(convolve_filter_adjoint(vectors, odd, zero, {}, 2));
  images.mentions("convolve_filter_adjoint", "multiple of 2 planes, the count of images");
  const auto large = REFUSAL(cross_correlate_filter_adjoint(vectors, bank, Border::Valid, {2}));
  large.mentions("cross_correlate_filter_adjoint", "no larger than the field");
}

TEST_F(FilterMisuse, Transforms) {
  REFUSAL(rfft(waves)).mentions("rfft", "real values");
  REFUSAL(rfft_inverse(waves, {4, 6})).mentions("rfft_inverse", "n / 2 + 1");
  REFUSAL(rfft_inverse(waves, {})).mentions("rfft_inverse", "n / 2 + 1");
  REFUSAL(rfft_inverse(field({1}), {0})).mentions("rfft_inverse", "at least 1 long");
  REFUSAL(fft_ri(waves)).says("fft_ri", "real values", "complex64{4, 6}");
  REFUSAL(fft_ri(image, line)).mentions("fft_ri", "equal grids");
  REFUSAL(fft_inverse_ri(image, waves)).mentions("fft_inverse_ri", "real values");
}

TEST_F(FilterMisuse, BordersThatChangeTheSize) {
  REFUSAL(gaussian_blur(image, 1, Border::Full)).mentions("gaussian_blur", "got Border::Full");
  REFUSAL(laplacian(image, Border::Valid)).mentions("laplacian", "got Border::Valid");
  REFUSAL(central_gradient(image, Border::Full)).mentions("central_gradient", "got Border::Full");
  REFUSAL(local_max(image, taps, Border::Valid)).mentions("local_max", "got Border::Valid");
  REFUSAL(median_filter(image, 3, Border::Full)).mentions("median_filter", "got Border::Full");
  REFUSAL(bilateral_filter(image, taps, 1, Border::Full)).mentions("bilateral_filter", "Border::Full");
}

TEST_F(FilterMisuse, Neighbourhoods) {
  const std::string oriented = "oriented_non_maximum_suppression";
  REFUSAL(backward_divergence(vectors)).mentions("backward_divergence", "a component for each grid axis");
  REFUSAL(local_max(image, even_taps)).mentions("local_max", "odd sides");
  REFUSAL(local_min(image, vectors)).mentions("local_min", "a scalar mask");
  REFUSAL(local_max_position(image, line)).mentions("local_max_position", "number of grid axes");
  REFUSAL(local_min_position(image, 1)).mentions("local_min_position", "in place of the number");
  REFUSAL(oriented_non_maximum_suppression(line, line)).mentions(oriented, "a 2-D field");
  REFUSAL(oriented_non_maximum_suppression(image, taps)).mentions(oriented, "equal grids");
  REFUSAL(oriented_non_maximum_suppression(image, vectors)).mentions(oriented, "scalar field of angles");
  REFUSAL(median_filter(image, 4)).mentions("median_filter", "side 4");
  REFUSAL(median_filter(image, -1)).mentions("median_filter", "side -1");
  REFUSAL(bilateral_filter(image, taps, 0)).mentions("bilateral_filter", "a sigma above 0");
  REFUSAL(bilateral_filter(image, taps, image)).mentions("bilateral_filter", "0-D");
  REFUSAL(domain_transform_rows(image, 1, 0)).mentions("domain_transform_rows", "sigmas 1 and 0");
  REFUSAL(domain_filter_rows(image, image, -1)).mentions("domain_filter_rows", "radius -1");
  REFUSAL(domain_filter_rows(image, vectors, 1)).mentions("domain_filter_rows", "a domain");
  REFUSAL(domain_filter_columns(line, line, 1)).mentions("domain_filter_columns", "a 2-D field");
  REFUSAL(domain_filter_columns(image, image, 1)).mentions("domain_filter_columns", "transposed");
}

}  // namespace
}  // namespace pinion::testing
