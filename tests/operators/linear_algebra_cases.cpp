#include "filter_case_list.hpp"

namespace pinion::testing {
namespace {

using enum Element;

/// The elements of two factors, and that of their product.
struct Factors {
  Element left;
  Element right;
  Element product;
};

const std::vector<Factors> factor_elements = {
    {Float64, Float32, Float64},
    {Float16, Float16, Float32},
    {Int32, Int32, Int32},
    {UInt8, UInt8, Int32},
    {Bool, Bool, Int32},
    {UInt8, Float32, Float32},
    {Color, Color, Float32},
    {Color, Float64, Float64},
    {Complex64, Complex64, Complex64},
    {Complex64, Float64, Complex128},
    {Int32, Complex64, Complex64},
    {Complex64, Complex128, Complex128},
};

void add_dots(const FilterCases& add) {
  for (const Shape& tensor : {Shape{}, {1}, {3}, {2, 3}, {41}, {700}}) {
    const std::string order = std::to_string(tensor.rank());
    const std::string reference = "(widest(a) * b).sum(tuple(range(-" + order + ", 0)))";
    const Array grid = random_array({{2, 17}, tensor}, 1, 0, 1);
    const Array single = random_array({{}, tensor}, 2, 0, 1);
    const auto build = BUILD(dot(x[0], x[1]));
    add("dot", {grid, other_noise({2, 17}, tensor)}, build, reference, {{2, 17}}, 2e-6,
        device_if(tensor.count() == 3 || tensor.count() == 700));
    add("dot", {grid, single}, build, reference, {{2, 17}}, 2e-6, device_if(tensor.count() == 41));
    add("dot", {single, grid}, build, reference, {{2, 17}}, 2e-6);
    add("dot", {single, single}, build, reference, {}, 2e-6);
    add("cross_dot", {grid, other_noise(tensor)}, BUILD(cross_dot(x[0], x[1])),
        "np.tensordot(widest(a), b, " + order + ")", {{2, 17}}, 2e-6, device_if(tensor.rank() == 2));
    add("reverse_cross_dot", {grid, other_noise({2, 17})}, BUILD(reverse_cross_dot(x[0], x[1])),
        "np.tensordot(b, widest(a), 2)", {tensor}, 2e-6, device_if(tensor.count() == 41));
  }
  add("dot of a long constant", {repeated(0.1, {}, {100'000})}, BUILD(dot(x[0], x[0])), "widest(a) @ a", {},
      1e-6);
}

void add_outer_products(const FilterCases& add) {
  const std::vector<std::pair<Shape, Shape>> grids = {
      {{3}, {19}}, {{2, 3}, {1}}, {{1}, {3, 2}}, {{}, {4}}, {{}, {}}};
  for (const auto& [left, right] : grids) {
    add("outer_product", {noise(left), other_noise(right)}, BUILD(outer_product(x[0], x[1])),
        "np.multiply.outer(a, b)", {concatenate(left, right)}, 0, device_if(right == Shape{19}));
  }
  add("operator^", {noise({3}, {2}), other_noise({5})}, BUILD(x[0] ^ x[1]), "a[:, None] * b[:, None]",
      {{3, 5}, {2}});
  add("outer_product", {noise({3}, {}, UInt8), other_noise({5}, {}, UInt8)}, BUILD(outer_product(x[0], x[1])),
      "np.outer(widest(a), b)", {{3, 5}, {}, Int32});
  add("outer_product", {noise({3}, {}, Complex64), other_noise({5}, {}, Complex64)},
      BUILD(outer_product(x[0], x[1])), "np.outer(widest(a), b)", {{3, 5}, {}, Complex64}, 1e-6);
}

void add_matmuls(const FilterCases& add) {
  struct Product {
    Shape left;
    Shape right;
    Shape result;
    Device device = Device::None;
  };
  const std::vector<Product> products = {
      {{3, 5}, {5, 19}, {3, 19}, Device::SameBits},
      {{3, 700}, {700}, {3}, Device::SameBits},
      {{2, 3, 40}, {2, 40, 17}, {2, 3, 17}, Device::SameBits},
      {{1, 1}, {1, 1}, {1, 1}},
      {{4, 1}, {1, 3}, {4, 3}},
      {{3, 50}, {50, 1}, {3, 1}},
      {{2, 600}, {600, 3}, {2, 3}},
      {{5}, {5}, {}},
      {{5}, {5, 3}, {3}},
      {{5}, {2, 5, 3}, {2, 3}},
      {{2, 3, 5}, {5}, {2, 3}},
      {{2, 3, 5}, {5, 4}, {2, 3, 4}},
      {{3, 5}, {2, 5, 4}, {2, 3, 4}},
      // These go to CLBlast.
      {{131, 127}, {127, 129}, {131, 129}, Device::Close},
      {{9, 63, 65}, {9, 65, 61}, {9, 63, 61}, Device::Close},
      {{9, 63, 65}, {65, 61}, {9, 63, 61}, Device::Close},
      {{63, 65}, {9, 65, 61}, {9, 63, 61}, Device::Close},
      {{1, 131, 127}, {1, 127, 129}, {1, 131, 129}},
  };
  for (const auto& [left, right, result, device] : products) {
    add("matmul", {noise(left), other_noise(right)}, BUILD(matmul(x[0], x[1])), "widest(a) @ b", {result},
        3e-6, device);
  }
  add("matmul with itself", {noise({129, 129})}, BUILD(matmul(x[0], x[0])), "widest(a) @ a", {{129, 129}},
      3e-6, Device::Close);
  add("matmul of tensors", {noise({5}, {2, 3}), other_noise({5}, {3, 4})}, BUILD(matmul(x[0], x[1])),
      "widest(a) @ b", {{5}, {2, 4}}, 1e-6);
}

void add_factor_elements(const FilterCases& add, const Factors& element) {
  const std::string a = meant(element.left);
  const std::string b = meant(element.right, "b");
  const double close = element.left == Color ? 2e-6 : few_roundings(element.product);
  const auto inputs = [&](const FieldType& left, const FieldType& right) {
    return std::vector{noise(left.grid, left.tensor, element.left),
                       other_noise(right.grid, right.tensor, element.right)};
  };
  const auto product = BUILD(matmul(x[0], x[1]));
  add("matmul", inputs({{3, 5}}, {{5, 19}}), product, a + " @ " + b, {{3, 19}, {}, element.product}, close,
      device_if(element.left == element.right && (element.left == UInt8 || element.left == Complex64)));
  if (!is_integer(element.product) || element.left == Int32) {
    add("matmul", inputs({{128, 128}}, {{128, 128}}), product, a + " @ " + b,
        {{128, 128}, {}, element.product}, close);
  }
  add("transform", inputs({{19}, {2, 3}}, {{19}, {3, 2}}), BUILD(transform(x[0], x[1])), a + " @ " + b,
      {{19}, {2, 2}, element.product}, close);
  add("dot", inputs({{19}, {3}}, {{19}, {3}}), BUILD(dot(x[0], x[1])), "(" + a + " * " + b + ").sum(1)",
      {{19}, {}, element.product}, close);
  add("cross_dot", inputs({{19}, {3}}, {{3}}), BUILD(cross_dot(x[0], x[1])), a + " @ " + b,
      {{19}, {}, element.product}, close);
  add("reverse_cross_dot", inputs({{19}, {3}}, {{19}}), BUILD(reverse_cross_dot(x[0], x[1])), b + " @ " + a,
      {{3}, {}, element.product}, close);
}

void add_transforms(const FilterCases& add) {
  struct Product {
    FieldType left;
    FieldType right;
    FieldType result;
    Device device = Device::None;
  };
  const std::vector<Product> products = {
      {{{2, 19}, {2, 3}}, {{2, 19}, {3}}, {{2, 19}, {2}}, Device::SameBits},
      {{{}, {7, 9}}, {{19}, {9, 6}}, {{19}, {7, 6}}, Device::SameBits},
      {{{2, 1, 3}, {2, 3}}, {{}, {3, 4}}, {{2, 1, 3}, {2, 4}}},
      {{{}, {3, 600}}, {{}, {600}}, {{}, {3}}},
      {{{}, {3, 50}}, {{}, {50}}, {{}, {3}}},
      {{{1}, {1, 1}}, {{1}, {1}}, {{1}, {1}}},
      // These go to CLBlast.
      {{{}, {65, 63}}, {{17, 31}, {63}}, {{17, 31}, {65}}, Device::Close},
      {{{}, {65, 63}}, {{9, 20}, {63, 3}}, {{9, 20}, {65, 3}}},
      {{{}, {129, 128}}, {{}, {128, 130}}, {{}, {129, 130}}},
      {{{3, 3}, {63, 65}}, {{3, 3}, {65, 61}}, {{3, 3}, {63, 61}}, Device::Close},
      {{{3, 3}, {63, 65}}, {{}, {65, 61}}, {{3, 3}, {63, 61}}},
  };
  for (const auto& [left, right, result, device] : products) {
    add("transform", {noise(left.grid, left.tensor), other_noise(right.grid, right.tensor)},
        BUILD(transform(x[0], x[1])),
        right.tensor.rank() == 1 ? "(widest(a) @ b[..., None])[..., 0]" : "widest(a) @ b", result, 3e-6,
        device);
  }
  for (const Element element : {Float32, Bool, Float16, Color, Complex64}) {
    add("transpose_matrices", {noise({2, 19}, {2, 3}, element)}, BUILD(transpose_matrices(x[0])),
        "a.swapaxes(2, 3)", {{2, 19}, {3, 2}, element}, 0, device_if(element == Float32));
    add("transpose_vectors", {noise({}, {3}, element)}, BUILD(transpose_vectors(x[0])), "a[None]",
        {{}, {1, 3}, element});
  }
}

/// Well conditioned, but with the large entries off the diagonal, so that rows must be swapped.
Array scrambled(const Shape& grid, std::int64_t side, Element element = Float32) {
  std::vector<std::complex<double>> values =
      noise(grid, {side, side}, Complex128).to_vector<std::complex<double>>();
  for (std::int64_t row = 0; row < grid.count() * side; ++row) {
    values[row * side + row % side] = 0;
    values[row * side + (row + row / side) % side] += 2.0 * static_cast<double>(side);
  }
  if (is_complex(element)) return Array(grid, {side, side}, values).as(element);
  std::vector<double> real;
  for (const std::complex<double> value : values) real.push_back(value.real());
  return numbers(grid, {side, side}, real, element);
}

void add_systems(const FilterCases& add, const Array& a, Element element, Device device = Device::None) {
  const Shape& grid = a.grid();
  const std::int64_t side = a.tensor()[0];
  const double close = 2 * few_roundings(element);
  const auto solution = BUILD(solve(x[0], x[1]));
  add("invert_matrices", {a}, BUILD(invert_matrices(x[0])), "np.linalg.inv(widest(a))",
      {grid, a.tensor(), element}, close, device);
  add("determinant", {a}, BUILD(determinant(x[0])), "np.linalg.det(widest(a))", {grid, {}, element}, close,
      device);
  add("solve", {a, other_noise(grid, {side})}, solution, "np.linalg.solve(widest(a), b[..., None])[..., 0]",
      {grid, {side}, element}, close, device);
  add("solve", {a, other_noise({}, {side, 2})}, solution, "np.linalg.inv(widest(a)) @ b",
      {grid, {side, 2}, element}, close);
}

void add_singular_systems(const FilterCases& add) {
  const Array pairs = numbers({5}, {2, 2}, {0, 0, 0, 0, 1, 2, 2, 4, 1, 2, 3, 6, 0, 1, 0, 2, 7, 3, 21, 9});
  add("solve when singular", {pairs, other_noise({5}, {2})}, BUILD(solve(x[0], x[1])),
      "((np.einsum('pii,jk->pjk', a, np.eye(2)) - a) @ b[..., None])[..., 0] / 1e-8", {{5}, {2}}, 1e-6,
      Device::SameBits);
  add("determinant when singular", {pairs}, BUILD(determinant(x[0])), "np.zeros(5)", {{5}});
  for (const double scale : {1e-30, 1e-5, 1e30}) {
    add("solve at the scale 2^" + std::to_string(std::ilogb(scale)),
        {numbers({}, {2, 2}, {scale, 2 * scale, 3 * scale, scale}), other_noise({}, {2})},
        BUILD(solve(x[0], x[1])), "np.linalg.solve(widest(a), b)", {{}, {2}}, 1e-6);
  }
  const Array triples =
      numbers({3}, {3, 3}, {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 0, 3, 4, 0, 5, 7, 1, 2, 3, 2, 4, 6, 4, 8, 1});
  add("determinant when singular", {triples}, BUILD(determinant(x[0])), "np.zeros(3)", {{3}});
  add("invert_matrices when singular", {triples}, BUILD(reduce_min(is_finite(invert_matrices(x[0])))),
      "np.zeros(3)", {{3}, {}, Bool});
  add("determinant with NaN", {planted(scrambled({2}, 3), undefined, {5})}, BUILD(determinant(x[0])),
      "[np.nan, np.linalg.det(a[1])]", {{2}}, 1e-6);
}

void add_conditions(const FilterCases& add) {
  const std::vector<double> entries = {2, 0,  0, 1, 1,  2, 2, 7,  1, 4, 2, 3,
                                       0, -1, 1, 0, -3, 1, 1, -2, 0, 0, 0, 0};
  for (const Element element : {Float32, Int32, Float64}) {
    add("condition_number", {numbers({6}, {2, 2}, entries, element)}, BUILD(condition_number(x[0])),
        "eigenvalue_ratio(a)", {{6}, {}, element == Float64 ? Float64 : Float32}, 2e-6,
        device_if(element == Float32));
  }
}

const Family linear_algebra([](std::vector<Case>& cases) {
  const FilterCases add(cases);
  add_dots(add);
  add_outer_products(add);
  add_matmuls(add);
  for (const Factors& element : factor_elements) add_factor_elements(add, element);
  add_transforms(add);
  for (const int side : {1, 2, 3, 4, 7, 12}) {
    add_systems(add, scrambled({19}, side), Float32, device_if(side == 3));
    add_systems(add, scrambled({}, side, Float64), Float64);
    add_systems(add, scrambled({2, 1, 2}, side, Complex64), Complex64);
  }
  add_systems(add, scrambled({2}, 64, Float64), Float64);
  for (const Element element : {Int32, Float16}) add_systems(add, scrambled({5}, 3, element), Float32);
  add("solve", {scrambled({}, 7), other_noise({19}, {7})}, BUILD(solve(x[0], x[1])),
      "np.linalg.solve(widest(a), b.T).T", {{19}, {7}}, 2e-6, Device::SameBits);
  add("solve", {scrambled({}, 2), other_noise({19}, {2}, Complex128)}, BUILD(solve(x[0], x[1])),
      "np.linalg.solve(widest(a), b.T).T", {{19}, {2}, Complex128}, 1e-13);
  add_singular_systems(add);
  add_conditions(add);
});

}  // namespace
}  // namespace pinion::testing
