#include "filter_case_list.hpp"

namespace pinion::testing {
namespace {

using enum Element;
using std::to_string;

Shape cube(std::size_t rank, std::int64_t side) { return std::vector(rank, side); }

/// A mask with gaps, which is not symmetric.
Array ragged_mask(const Shape& sides) {
  std::vector<double> cells(sides.count());
  for (std::size_t k = 0; k < cells.size(); ++k) cells[k] = k % 4 == 2 || k == 1 ? 0 : -0.5;
  return numbers(sides, {}, cells);
}

void add_differences(const FilterCases& add, const Array& a, const Promotion& element, Device device) {
  const Shape& grid = a.grid();
  const std::string arguments = "(" + meant(a.element()) + ", " + to_string(grid.rank());
  const FieldType gradient{grid, concatenate(a.tensor(), {grid.rank()}), element.fraction};
  const double close = few_roundings(element.fraction);
  add("forward_gradient", {a}, BUILD(forward_gradient(x[0])), "one_sided_differences" + arguments + ", True)",
      gradient, close, device);
  add("backward_gradient", {a}, BUILD(backward_gradient(x[0])),
      "one_sided_differences" + arguments + ", False)", gradient, close);
  add("backward_divergence", {noise(grid, gradient.tensor, a.element())}, BUILD(backward_divergence(x[0])),
      "divergence_of" + arguments + ")", {grid, a.tensor(), element.fraction}, close, device);
  for (const Border border : same_size_borders) {
    add("central_gradient " + to_string(border), {a}, BUILD(central_gradient(x[0], border)),
        "along_each_axis" + arguments + ", [-0.5, 0, 0.5], " + python(border) + ")", gradient, close,
        device_if(border == Border::Clamp, device));
    add("laplacian " + to_string(border), {a}, BUILD(laplacian(x[0], border)),
        "along_each_axis" + arguments + ", [1, -2, 1], " + python(border) + ").sum(-1)",
        {grid, a.tensor(), element.sum}, few_roundings(element.sum),
        device_if(border == Border::Mirror, device));
  }
}

void add_morphology(const FilterCases& add, const Array& a, const Promotion& element, Device device) {
  const std::size_t rank = a.grid().rank();
  const Shape sides = concatenate(cube(rank - 1, 3), {5});
  const Array mask = ragged_mask(sides);
  const Array box = repeated(1, sides);
  const FieldType offsets{a.grid(), concatenate(a.tensor(), {rank}), element.fraction};
  for (const Border border : same_size_borders) {
    const std::string name = " " + to_string(border);
    const std::string cells = "masked_cells(a, b, " + python(border) + ")";
    add("local_max" + name, {a, mask}, BUILD(local_max(x[0], x[1], border)), cells + ".max(0)", a.type(), 0,
        device_if(border == Border::Clamp, device));
    add("local_min" + name, {a, mask}, BUILD(local_min(x[0], mask, border)), cells + ".min(0)", a.type());
    add("local_min in a box" + name, {a, box}, BUILD(local_min(x[0], box, border)), cells + ".min(0)",
        a.type(), 0, device_if(border == Border::Zero, device));
    add("local_max in a box" + name, {a, box}, BUILD(local_max(x[0], box, border)), cells + ".max(0)",
        a.type());
    add("median_filter" + name, {a, repeated(1, cube(rank, 3))}, BUILD(median_filter(x[0], 3, border)),
        "np.median(widest(" + cells + "), 0)", a.type(), 0, device_if(border == Border::Mirror, device));
  }
  add("local_max_position", {a, mask}, BUILD(local_max_position(x[0], x[1])),
      "extreme_offsets(np.argmax, a, b)", offsets, 0, device);
  add("local_min_position", {a, mask}, BUILD(local_min_position(x[0], mask)),
      "extreme_offsets(np.argmin, a, b)", offsets);
  add("non_maximum_suppression", {a}, BUILD(non_maximum_suppression(x[0])),
      "local_peaks(a, " + to_string(rank) + ")", a.type(), 0, device);
}

/// Rises along each row in steps of 0, 0.5, 1 or 1.5, so that some distances equal the radius.
Array rising_domain(const Shape& grid, const Shape& tensor = {}) {
  std::vector<double> values = random_array({grid, tensor, Int32}, 4, 0, 4).to_vector<double>();
  for (std::int64_t k = 0, planes = tensor.count(); k < std::ssize(values); ++k)
    values[k] = values[k] / 2 + (k / planes % grid.extents().back() > 0 ? values[k - planes] : 0);
  return numbers(grid, tensor, values);
}

void add_smoothing(const FilterCases& add, const Array& a, const Promotion& element, Device device) {
  const Shape& grid = a.grid();
  const bool is_color = a.element() == Color;
  const std::string input = meant(a.element());
  const std::string rank = to_string(grid.rank());
  const FieldType type{grid, a.tensor(), is_color ? Color : element.fraction};
  const double close = few_roundings(type.element);
  const double sigma = a.element() == Int32 || a.element() == UInt8 ? 60 : 0.75;
  const Array spatial = random_array({concatenate(cube(grid.rank() - 1, 3), {5})}, 2, 0.1, 1);
  for (const Border border : same_size_borders) {
    add("bilateral_filter " + to_string(border), {a, spatial},
        BUILD(bilateral_filter(x[0], x[1], sigma, border)),
        as_stored("bilateral(" + input + ", b, " + to_string(sigma) + ", " + python(border) + ")",
                  type.element),
        type, close, device_if(border == Border::Clamp && device != Device::None, Device::Close));
  }
  const std::string steps = "row_steps(" + input + ", " + rank + ")" + (is_color ? ".sum(-1)" : "");
  add("domain_transform_rows", {a}, BUILD(domain_transform_rows(x[0], 3, 0.5)),
      "np.cumsum(1 + 6 * " + steps + ", " + rank + " - 1)",
      {grid, is_color ? Shape{} : a.tensor(), element.fraction}, few_roundings(element.fraction), device);
  add("domain_filter_rows", {a, rising_domain(grid)}, BUILD(domain_filter_rows(x[0], x[1], 2)),
      as_stored("domain_means(" + input + ", b, " + rank + ", 2)", type.element), type, close, device);
  if (grid.rank() != 2) return;
  add("domain_filter_columns", {a, rising_domain({grid[1], grid[0]})},
      BUILD(domain_filter_columns(x[0], x[1], 1)),
      as_stored("domain_means(" + input + ".swapaxes(0, 1), b, 2, 1).swapaxes(0, 1)", type.element), type,
      close);
  add("oriented_non_maximum_suppression", {a, random_array({grid}, 2, -4, 4)},
      BUILD(oriented_non_maximum_suppression(x[0], x[1])), "ridge_points(a, b)", a.type(), 0,
      device_if(device != Device::None, Device::Close));
}

void add_all(const FilterCases& add, const Array& a, const Promotion& element, bool is_on_device = false) {
  add_differences(add, a, element, device_if(is_on_device));
  if (is_complex(a.element())) return;
  add_morphology(add, a, element, device_if(is_on_device));
  add_smoothing(add, a, element, device_if(is_on_device));
}

void add_morphology_corners(const FilterCases& add) {
  const Array image = noise({5, 19});
  const Array cross = numbers({3, 3}, {}, {0, 1, 0, 1, 1, 1, 0, 1, 0}, Bool);
  const Array corner = planted(repeated(0, {3, 3}), 1, {0});
  add("local_max as SciPy's", {image, cross}, BUILD(local_max(x[0], x[1])),
      "ndimage.maximum_filter(a, footprint=b, mode='nearest')", image.type());
  add("local_max of no cells", {image}, BUILD(local_max(x[0], repeated(0, {3, 3}))), "a - np.inf",
      image.type());
  add("local_min of no cells", {noise({5}, {}, UInt8)}, BUILD(local_min(x[0], repeated(0, {3}))), "[255] * 5",
      {{5}, {}, UInt8});
  add("local_max_position of one cell", {image, corner}, BUILD(local_max_position(x[0], x[1])),
      "extreme_offsets(np.argmax, a, b)", {{5, 19}, {2}});
  add("local_max_position of minus infinity", {repeated(-infinite, {3, 4}), cross},
      BUILD(local_max_position(x[0], x[1])), "extreme_offsets(np.argmax, a, b)", {{3, 4}, {2}});
  add("oriented_non_maximum_suppression of a plateau",
      {repeated(0.7, {9, 19}), random_array({{9, 19}}, 2, -4, 4)},
      BUILD(oriented_non_maximum_suppression(x[0], x[1])), "0 * a", {{9, 19}});
  add("oriented_non_maximum_suppression", {image, repeated(0.4, {})},
      BUILD(oriented_non_maximum_suppression(x[0], x[1])), "ridge_points(a, b)", image.type());
}

void add_wide_medians(const FilterCases& add) {
  // Above 81 cells the median is found by bisection.
  for (const int side : {1, 5, 9, 11}) {
    add("median_filter of " + to_string(side), {noise({6, 17})}, BUILD(median_filter(x[0], side)),
        "ndimage.median_filter(a, " + to_string(side) + ", mode='nearest')", {{6, 17}}, 0,
        device_if(side == 5 || side == 11));
  }
  for (const Element element : {Float64, Float16, Int32, Bool, Color}) {
    add("median_filter of 83", {noise({20}, {3}, element), repeated(1, {83})},
        BUILD(median_filter(x[0], 83, Border::Mirror)), "np.median(widest(masked_cells(a, b, 'Mirror')), 0)",
        {{20}, {3}, element});
  }
  add("median_filter of 5 with NaN", {planted(noise({6, 4, 5}), undefined, {0}), repeated(1, {5, 5, 5})},
      BUILD(median_filter(x[0], 5, Border::Zero)), "np.median(masked_cells(a, b, 'Zero'), 0)", {{6, 4, 5}});
}

void add_smoothing_corners(const FilterCases& add) {
  const Array planes = noise({3, 19}, {2});
  const Array row = rising_domain({40});
  add("bilateral_filter with a changing sigma", {planes, repeated(1, {3, 3}), repeated(0.5, {})},
      BUILD(bilateral_filter(x[0], x[1], x[2])), "bilateral(widest(a), b, c, 'Clamp')", planes.type(), 2e-6);
  add("domain_filter_rows", {planes, rising_domain({3, 19}, {2})}, BUILD(domain_filter_rows(x[0], x[1], 1.5)),
      "domain_means(widest(a), b, 2, 1.5)", planes.type(), 1e-6);
  add("domain_filter_rows of radius 0", {noise({40}), row}, BUILD(domain_filter_rows(x[0], x[1], 0)),
      "domain_means(widest(a), b, 1, 0)", {{40}}, 1e-6);
  add("domain_filter_rows of any radius", {noise({40}), row}, BUILD(domain_filter_rows(x[0], x[1], infinite)),
      "np.full(40, widest(a).mean())", {{40}}, 2e-6);
  add("domain_filter_rows with NaN", {planted(noise({40}), undefined, {9}), row},
      BUILD(domain_filter_rows(x[0], x[1], 2)), "domain_means(widest(a), b, 1, 2)", {{40}}, 1e-6);
  add("domain_filter_rows of a long row", {random_array({{3000}}, 1, 100, 101), rising_domain({3000})},
      BUILD(domain_filter_rows(x[0], x[1], 1)), "domain_means(widest(a), b, 1, 1)", {{3000}}, 1e-6);
  add("domain_transform_rows", {noise({3, 19}, {}, Complex64)}, BUILD(domain_transform_rows(x[0], 1, 1)),
      "np.cumsum(1 + row_steps(widest(a), 2), 1)", {{3, 19}}, 1e-6);
  add("domain_transform_rows of a flat product", {repeated(1000.1, {9})},
      BUILD(domain_transform_rows(x[0] * 0.3, 100, 0.1)), "np.arange(1, 10)", {{9}});
}

const Family filters([](std::vector<Case>& cases) {
  const FilterCases add(cases);
  const Promotion plain{Float32, Float32, Float32};
  add_all(add, noise({5, 19}), plain, true);
  for (const Shape& grid : {Shape{1}, {2}, {21}, {1, 1}, {1, 7}, {6, 1}, {2, 2}, {3, 1, 4}})
    add_all(add, ties(grid), plain);
  add_all(add, ties({6, 7}, {2}), plain);
  add_all(add, noise({3, 4}, {7, 5}), plain);
  add_differences(add, noise({3, 4, 19}, {2}), plain, Device::SameBits);
  add_morphology(add, planted(noise({3, 4, 19}, {2}), undefined, {7, 200}), plain, Device::None);
  add_morphology(add, planted(noise({4, 19}), undefined, {7, 50}), plain, Device::None);
  add_smoothing(add, noise({3, 4, 19}, {2}), plain, Device::None);
  for (const Promotion& element : promotions)
    add_all(add, noise({4, 18}, {3}, element.given), element, element.given == Color);
  add_morphology_corners(add);
  add_wide_medians(add);
  add_smoothing_corners(add);
});

}  // namespace
}  // namespace pinion::testing
