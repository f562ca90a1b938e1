#include "filter_case_list.hpp"

namespace pinion::testing {
namespace {

using enum Element;

Shape halved(const Shape& grid) {
  std::vector<std::int64_t> extents = grid.extents();
  extents.back() = extents.back() / 2 + 1;
  return extents;
}

Shape reversed(const Shape& grid) { return std::vector(grid.extents().rbegin(), grid.extents().rend()); }

/// Each transform of a whole grid. `fraction` is the element of a result that is not made complex.
void add_transforms(const FilterCases& add, const Array& a, Element fraction, Device device = Device::None) {
  const Shape& grid = a.grid();
  const Shape& tensor = a.tensor();
  const double close = few_roundings(fraction);
  const bool is_wide = fraction == Float64 || fraction == Complex128;
  const Element spectrum = is_wide ? Complex128 : Complex64;
  const std::string axes = "range(" + std::to_string(grid.rank()) + ")";
  const std::string arguments = "(" + meant(a.element()) + ", axes=" + axes;
  const std::string orthonormal = arguments + ", norm='ortho')";
  const std::string transposed = ".transpose(*reversed(" + axes + "), *range(len(" + axes + "), a.ndim))";
  add("fft", {a}, BUILD(fft(x[0])), "fft.fftn" + arguments + ")", {grid, tensor, spectrum}, close, device);
  add("fft_inverse", {a}, BUILD(fft_inverse(x[0])), "fft.ifftn" + arguments + ")", {grid, tensor, spectrum},
      close);
  add("dct", {a}, BUILD(dct(x[0])), "fft.dctn" + orthonormal, {grid, tensor, fraction}, close);
  add("dct_inverse", {a}, BUILD(dct_inverse(x[0])), "fft.idctn" + orthonormal, {grid, tensor, fraction},
      close);
  add("dct_transposed", {a}, BUILD(dct_transposed(x[0])), "fft.dctn" + orthonormal + transposed,
      {reversed(grid), tensor, fraction}, close);
  add("dct_inverse_transposed", {a}, BUILD(dct_inverse_transposed(x[0])),
      "fft.idctn" + orthonormal + transposed, {reversed(grid), tensor, fraction}, close);
  if (is_complex(a.element())) return;
  add("rfft", {a}, BUILD(rfft(x[0])), "fft.rfftn" + arguments + ")", {halved(grid), tensor, spectrum}, close,
      device);
  add("rfft_inverse of rfft", {a}, BUILD(rfft_inverse(rfft(x[0]), grid)), meant(a.element()),
      {grid, tensor, fraction}, close);
  // No real field has this spectrum, so the parts that break its symmetry must be ignored as SciPy does.
  add("rfft_inverse to " + to_string(a.type()), {noise(halved(grid), tensor, spectrum)},
      BUILD(rfft_inverse(x[0], grid)), "fft.irfftn(widest(a), " + python(grid) + ", " + axes + ")",
      {grid, tensor, fraction}, close, device);
}

void add_single_axes(const FilterCases& add, const Array& a, Device device = Device::None) {
  const FieldType type{a.grid(), a.tensor(), Complex64};
  const std::size_t rank = a.grid().rank();
  const auto along = [](std::size_t axis) { return "(widest(a), axis=" + std::to_string(axis) + ")"; };
  add("fft_rows", {a}, BUILD(fft_rows(x[0])), "fft.fft" + along(rank - 1), type, 2e-6, device);
  add("fft_inverse_rows", {a}, BUILD(fft_inverse_rows(x[0])), "fft.ifft" + along(rank - 1), type, 2e-6);
  if (rank < 2) return;
  add("fft_columns", {a}, BUILD(fft_columns(x[0])), "fft.fft" + along(rank - 2), type, 2e-6);
  add("fft_inverse_columns", {a}, BUILD(fft_inverse_columns(x[0])), "fft.ifft" + along(rank - 2), type, 2e-6,
      device);
}

Field side_by_side(const std::pair<Field, Field>& parts) { return vector_field({parts.first, parts.second}); }

void add_pairs(const FilterCases& add) {
  const Array real = noise({3, 10});
  const Array imaginary = other_noise({3, 10});
  const FieldType type{{3, 10}, {2}};
  const std::string parts = "[..., None].view(float)";
  add("fft_ri", {real}, BUILD(side_by_side(fft_ri(x[0]))), "fft.fft2(widest(a))" + parts, type, 2e-6);
  add("fft_ri", {real, imaginary}, BUILD(side_by_side(fft_ri(x[0], x[1]))),
      "fft.fft2(widest(a) + 1j * b)" + parts, type, 2e-6);
  add("fft_inverse_ri", {real, imaginary}, BUILD(side_by_side(fft_inverse_ri(x[0], x[1]))),
      "fft.ifft2(widest(a) + 1j * b)" + parts, type, 2e-6, Device::Close);
}

/// The factors are not Hermitian, so a real inverse must ignore parts of their products.
void add_filters(const FilterCases& add, const Array& a, const Shape& factor_tensor, Element factor,
                 Device device = Device::None) {
  const Shape& grid = a.grid();
  const std::string axes = "axes=range(" + std::to_string(grid.rank()) + "))";
  const std::string b = factor_tensor.rank() < a.tensor().rank() ? " * b[..., None]" : " * b";
  const double close = few_roundings(a.element());
  if (is_complex(a.element())) {
    add("a complex filter", {a, other_noise(grid, factor_tensor, factor)},
        BUILD(fft_inverse(x[1] * fft(x[0]))), "fft.ifftn(fft.fftn(widest(a), " + axes + b + ", " + axes,
        a.type(), close, device);
  } else {
    add("a real filter", {a, other_noise(halved(grid), factor_tensor, factor)},
        BUILD(rfft_inverse(rfft(x[0]) * x[1], grid)),
        "fft.irfftn(fft.rfftn(widest(a), " + axes + b + ", " + python(grid) + ", " + axes, a.type(), close,
        device);
  }
}

const Family spectral([](std::vector<Case>& cases) {
  const FilterCases add(cases);
  for (const Shape& grid : {Shape{1}, {2}, {3}, {16}, {101}, {1, 1}, {1, 6}, {6, 2}, {3, 1, 4}, {2, 3, 5}}) {
    add_transforms(add, noise(grid), Float32, device_if(grid == Shape{101}, Device::Close));
    add_transforms(add, noise(grid, {2}, Complex64), Complex64);
    add_single_axes(add, noise(grid));
    for (const Element factor : {Float32, Complex64}) {
      add_filters(add, noise(grid), {}, factor);
      add_filters(add, noise(grid, {2}, Complex64), {2}, factor);
    }
  }
  add_filters(add, noise({6, 130}, {2}), {}, Complex64, Device::Close);
  add_filters(add, noise({3, 4, 5}, {2}, Float64), {2}, Int32);
  add_filters(add, noise({4, 5}, {2, 3}), {1, 3}, Float32);
  add_filters(add, noise({4, 5}, {2}, Complex128), {1}, Float32, Device::Close);
  add_transforms(add, noise({7, 1}), Float32, Device::Close);
  add_transforms(add, noise({5, 18}, {3}), Float32, Device::Close);
  add_transforms(add, noise({3, 4}, {6, 7}), Float32);
  add_transforms(add, noise({2, 3, 2}, {2, 1, 2, 1, 2}), Float32);
  for (const Promotion& element : promotions) {
    add_transforms(add, noise({3, 4, 5}, {3}, element.given), element.fraction,
                   device_if(element.given == Complex128, Device::Close));
  }
  add_single_axes(add, noise({2, 6, 19}, {2}, Complex64), Device::Close);
  add_pairs(add);
  add("fft", {noise({}, {2})}, BUILD(fft(x[0])), "a + 0j", {{}, {2}, Complex64});
  add("dct", {noise({}, {}, Int32)}, BUILD(dct(x[0])), "a", {});
  add("dct", {noise({6, 21})}, BUILD(dct(x[0])), "fft.dctn(widest(a), norm='ortho')", {{6, 21}}, 2e-6,
      Device::Close);
  add("dct_inverse", {noise({21}, {2})}, BUILD(dct_inverse(x[0])),
      "fft.idct(widest(a), axis=0, norm='ortho')", {{21}, {2}}, 2e-6, Device::Close);
});

}  // namespace
}  // namespace pinion::testing
