#include "case_list.hpp"

namespace pinion::testing {
namespace {

using enum Element;

/// `shape` with `changed(extent, axis)` along each axis.
Shape mapped(const Shape& shape, const std::function<std::int64_t(std::int64_t, std::size_t)>& changed) {
  std::vector<std::int64_t> extents;
  for (const std::int64_t extent : shape) extents.push_back(changed(extent, extents.size()));
  return extents;
}

void add_shifts(CaseList& list, const FieldType& type) {
  const Array x = random_array(type, 1);
  for (const Shape& steps : {Shape{1, -2, 3}, Shape{-40, 0, 1001}}) {
    const Shape offsets = mapped(type.grid, [&](std::int64_t, std::size_t axis) { return steps[axis]; });
    const std::string start = "shifted_grid(a, " + listed(offsets) + ", ";
    for (const BorderMode& rule : border_modes)
      list.add({x}, USE(shift(a, offsets, rule.border)), start + rule.mode + ")", type).on_device_every(151);
    list.add({x}, USE(shift_cyclic(a, offsets)), start + "'grid-wrap')", type);
  }
}

void add_sampling(CaseList& list, const FieldType& type) {
  const Array x = random_array(type, 2);
  const std::string rank = std::to_string(type.grid.rank());
  const auto add = [&](const Use& use, const std::string& reference, const Shape& grid) {
    list.add({x}, use, reference, with_grid(type, grid)).on_device_every(83);
  };
  const auto times = [&](int factor) {
    return mapped(type.grid, [&](std::int64_t n, std::size_t) { return n * factor; });
  };
  const auto over = [&](int factor) {
    return mapped(type.grid, [&](std::int64_t n, std::size_t) { return (n + factor - 1) / factor; });
  };
  add(USE(downsample(a)), "a[(np.s_[::2],) * " + rank + "]", over(2));
  add(USE(downsample(a, 5)), "a[(np.s_[::5],) * " + rank + "]", over(5));
  add(USE(upsample(a)), "with_zeros_between(a, " + rank + ", 2, 0)", times(2));
  add(USE(upsample(a, 3, 2)), "with_zeros_between(a, " + rank + ", 3, 2)", times(3));
  add(USE(supersample(a)), "a[np.ix_(*[np.arange(2 * n) // 2 for n in a.shape[:" + rank + "]])]", times(2));
  for (const Shape& lengths : {Shape{4, 23, 1}, Shape{1, 2, 40}}) {
    const Shape grid = mapped(type.grid, [&](std::int64_t, std::size_t axis) { return lengths[axis]; });
    add(USE(resize(a, grid, Interpolation::Nearest)), "nearest_cells(a, " + listed(grid) + ")", grid);
    const std::string zoomed = "zoomed(" + as_numbers("a", type.element) + ", " + listed(grid) + ")";
    list.add({x}, USE(resize(a, grid)), as_stored(zoomed, type.element),
             {grid, type.tensor, quotient_of(type.element)})
        .within(rounding_of(type.element) * (type.element == Color ? 1 : 10))
        .on_device_every(83);
  }
}

void add_warps(CaseList& list, const FieldType& type) {
  const std::size_t rank = type.grid.rank();
  if (rank == 0) return;
  const Array x = random_array(type, 3);
  const Shape other =
      mapped(type.grid, [&](std::int64_t, std::size_t axis) { return axis + 1 == rank ? 18 : 2; });
  const Element precision = type.element == Float64 ? Float64 : Float32;
  for (const BorderMode& rule : border_modes) {
    const auto add = [&](const Use& use, const Shape& offset_grid, const std::string& offsets,
                         const Shape& grid) {
      const std::string sampled = "displaced(" + as_numbers("a", type.element) + ", " + offsets + ", " +
                                  listed(grid) + ", " + rule.mode + ")";
      const double reach = offset_grid.rank() == 0 ? 0.9 : 6;
      // Sixty-fourths, so that SciPy's coordinates are as exact as the offsets.
      std::vector<double> numbers = random_array({offset_grid, {rank}}, 4, -reach, reach).to_vector<double>();
      for (double& number : numbers) number = std::round(number * 64) / 64;
      list.add({x, Array(offset_grid, {rank}, numbers).as(precision)}, use, as_stored(sampled, type.element),
               {grid, type.tensor, quotient_of(type.element)})
          .within(rounding_of(type.element) * 2)
          .on_device_every(97);
    };
    add(USE(warp(a, b, rule.border)), other, "-b", other);
    add(USE(warp(a, b, rule.border)), {}, "-b", type.grid);
    add(USE(subfield(a, b, other, rule.border)), {}, "b", other);
  }
}

void add_single_cases(CaseList& list) {
  const Array x = random_array({{6, 36}, {}}, 5);
  list.add({x}, USE(downsample(a, 2, 1)), "a[1::2, 1::2]", {{3, 18}, {}}).on_device();
  list.add({x}, USE(downsample(a, 4, 1)), "a[1::4, 1::4]", {{2, 9}, {}});
  list.add({x}, USE(upsample(downsample(a, 1), 1)), "a", x.type());
  list.add({x}, USE(shift(a, {INT64_MIN, INT64_MAX}, Border::Cyclic)),
           "np.roll(a, (-2**63 % 6, (2**63 - 1) % 36), (0, 1))", x.type());
  list.add({x}, USE(warp(a, std::vector{1, -2}, Border::Zero)), "shifted_grid(a, [1, -2], 'grid-constant')",
           x.type());
  list.add({x}, USE(subfield(a, std::vector{1.0, 2.5}, {2, 3})), "(a[1:3, 2:5] + a[1:3, 3:6]) / 2",
           {{2, 3}, {}})
      .within(1e-6);

  // A neighbour of weight 0 plays no part, whatever it holds.
  const Array odd = row_of({1, infinite, 2, undefined, 3});
  list.add({odd}, USE(resize(a, a.grid())), "a", odd.type());
  list.add({odd}, USE(warp(a, std::vector{1.0F}, Border::Cyclic)), "np.roll(a, 1)", odd.type());
  const Array offsets = row_of({undefined, infinite, -infinite, 1e20, -1e20, 0});
  list.add({random_array(offsets.type(), 6), offsets}, USE(warp(a, vector_field({b}))),
           "np.select([b == 0, ~np.isfinite(b), b > 0], [a, np.nan, a[0]], a[-1])", offsets.type())
      .on_device();
  // Far from the origin, a float32 position could not hold so small a fraction.
  const Array long_row = random_array({{70'001}, {}}, 7);
  list.add({long_row}, USE(warp(a, std::vector{0.001F})),
           "displaced(a, -np.float32([0.001]), a.shape, 'nearest')", long_row.type())
      .within(1e-6);
}

const Family resampling([](std::vector<Case>& cases) {
  CaseList list(cases);
  for (const auto add : {add_shifts, add_sampling, add_warps}) {
    for (const FieldType& type : awkward_types()) add(list, type);
  }
  add_single_cases(list);
});

}  // namespace
}  // namespace pinion::testing
