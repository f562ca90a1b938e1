#include <algorithm>
#include <numeric>

#include "case_list.hpp"

namespace pinion::testing {
namespace {

using enum Element;

Shape reversed(const Shape& shape) { return std::vector(shape.extents().rbegin(), shape.extents().rend()); }

Shape first_axes(std::size_t count) {
  std::vector<std::int64_t> axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

void add_rearrangements(CaseList& list, const FieldType& type) {
  const auto& [grid, tensor, element] = type;
  const Array x = random_array(type, 1);
  const auto add = [&](const Use& use, const std::string& reference, const Shape& to_grid,
                       const Shape& to_tensor) {
    list.add({x}, use, reference, {to_grid, to_tensor, type.element}).on_device_every(71);
  };
  const std::size_t rank = grid.rank();
  const std::string axes = listed(first_axes(rank));
  const Shape all = type.axes();
  const Shape backwards = reversed(all);
  add(USE(flip(a)), "np.flip(a, " + axes + ")", grid, tensor);
  add(USE(transpose(a)), "np.moveaxis(a, " + axes + ", " + axes + "[::-1])", reversed(grid), tensor);
  add(USE(reshape(a, {all.count()})), "a.ravel()", {all.count()}, {});
  add(USE(reshape(a, {1}, backwards)), "a.reshape([1] + " + listed(backwards) + ")", {1}, backwards);
  add(USE(replicate(a, {2, 3})), "np.broadcast_to(a, (2, 3) + a.shape)", {2, 3}, all);
  const auto split = backwards.begin() + static_cast<std::ptrdiff_t>(rank);
  add(USE(permute_axes(a, reversed(first_axes(all.rank())))), "a.T", std::vector(backwards.begin(), split),
      std::vector(split, backwards.end()));
  if (all.rank() > 0) add(USE(flip(a, -1)), "a[..., ::-1]", grid, tensor);
  if (rank == 3) return;
  add(USE(spread(a, rank, 17)), "np.stack([a] * 17, " + std::to_string(rank) + ")", concatenate(grid, {17}),
      tensor);
  add(USE(spread(a, 0, 1)), "a[None]", concatenate({1}, grid), tensor);
}

void add_padding(CaseList& list, const FieldType& type) {
  const Array x = random_array(type, 2);
  std::vector<std::int64_t> before;
  std::vector<std::int64_t> after;
  std::vector<std::int64_t> padded;
  for (const std::int64_t extent : type.grid) {
    before.push_back(std::array{7, 0, 2}[before.size()]);
    after.push_back(std::array{2, 4, 1}[after.size()]);
    padded.push_back(before.back() + extent + after.back());
  }
  for (const BorderMode& rule : border_modes) {
    list.add({x}, USE(pad(a, before, after, rule.border)),
             "padded_grid(a, " + listed(before) + ", " + listed(after) + ", " + rule.mode + ")",
             with_grid(type, padded))
        .on_device_every(89);
    list.add({x}, USE(expand(a, rule.border, padded)),
             "expanded(a, " + listed(padded) + ", " + rule.mode + ")", with_grid(type, padded))
        .on_device_every(89);
  }
}

void add_packing(CaseList& list, const FieldType& type) {
  const auto& [grid, tensor, element] = type;
  const std::vector<Array> inputs = {random_array(type, 3), random_array(type, 4), random_array(type, 5)};
  const auto add = [&](const Use& use, const std::string& reference, const Shape& to_grid,
                       const Shape& to_tensor) {
    list.add(inputs, use, reference, {to_grid, to_tensor, type.element}).on_device_every(61);
  };
  if (grid.rank() < 3) {
    add(USE(stack({a, b, c})), "np.stack([a, b, c])", concatenate({3}, grid), tensor);
    add(USE(stack({a})), "a[None]", concatenate({1}, grid), tensor);
  }
  for (int axis = 0; std::cmp_less(axis, type.axes().rank()); ++axis) {
    std::vector<std::int64_t> axes = type.axes().extents();
    axes[axis] *= 3;
    const auto split = axes.begin() + static_cast<std::ptrdiff_t>(grid.rank());
    add(USE(concat({a, b, c}, axis)), "np.concatenate([a, b, c], " + std::to_string(axis) + ")",
        std::vector(axes.begin(), split), std::vector(split, axes.end()));
  }
  if (tensor.rank() == 0) add(USE(vector_field({a, b, c})), "np.stack([a, b, c], -1)", grid, {3});
  if (tensor.rank() == 1) {
    add(USE(matrix_field({a, b})), "np.stack([a, b], -2)", grid, {2, tensor[0]});
    add(USE(vector_element(a, 2)), "a[..., 2]", grid, {});
  }
  if (tensor.rank() == 2) add(USE(matrix_row(a, 1)), "a[..., 1, :]", grid, {tensor[1]});
}

/// a, a + 1, a + 2 and so on.
Fields counted_up(const Field& a, int count) {
  Fields fields;
  for (int k = 0; k < count; ++k) fields.push_back(a + k);
  return fields;
}

void add_single_cases(CaseList& list) {
  const Array line = random_array({{19}, {}, Int32}, 6);
  list.add({line}, USE(vector_field(counted_up(a, 40))), "a[:, None] + np.arange(40)", {{19}, {40}, Int32})
      .on_device();
  list.add({line}, USE(stack(counted_up(a, 300))), "a + np.arange(300)[:, None]", {{300, 19}, {}, Int32});
  list.add({line}, USE(complex_vector_field({a, -a})), "np.stack([a, -a], -1) + 0j", {{19}, {2}, Complex64});
  list.add({line, random_array({{1}, {}, Float64}, 7), random_array({{5}, {}, UInt8}, 8)},
           USE(concat({a, b, c}, -1)), "np.concatenate([a, b, c])", {{25}, {}, Float64})
      .on_device();

  const Array block = random_array({{4, 6, 5}, {3, 2}}, 9);
  list.add({block}, USE(reshape(a, {8, 15}, {2, 1, 3})), "a.reshape(8, 15, 2, 1, 3)", {{8, 15}, {2, 1, 3}})
      .on_device();
  list.add({block}, USE(reshape(a, {4, 1, 36}, {5})), "a.reshape(4, 1, 36, 5)", {{4, 1, 36}, {5}});
  list.add({block}, USE(permute_axes(a, {3, 0, 2, 4, 1})), "a.transpose(3, 0, 2, 4, 1)", {{3, 4, 5}, {2, 6}})
      .on_device();
  list.add({block}, USE(flip(a, {1, -2})), "a[:, ::-1, :, ::-1]", block.type());
  list.add({random_array({{67, 35}, {}}, 10)}, USE(transpose(a)), "a.T", {{35, 67}, {}}).on_device();

  for (const Element element : {Float32, UInt8, Complex64}) {
    list.add({random_array({{5, 7}, {}, element}, 11)}, USE(subfields(a, 3)), "windows_as_vectors(a, 3)",
             {{3, 3}, {15}, element});
  }
  list.add({random_array({{70, 19}, {}}, 12)}, USE(subfields(a, 17)), "windows_as_vectors(a, 17)",
           {{17, 17}, {162}})
      .on_device();
  list.add({line}, USE(subfields(a, 19)), "a[:, None]", {{19}, {1}, Int32});
  list.add({random_array({{2, 3, 4}, {}}, 13)}, USE(subfields(a, 2)), "windows_as_vectors(a, 2)",
           {{2, 2, 2}, {6}});
}

const Family shapes([](std::vector<Case>& cases) {
  CaseList list(cases);
  for (const auto add : {add_rearrangements, add_padding, add_packing}) {
    for (const FieldType& type : awkward_types()) add(list, type);
  }
  add_single_cases(list);
});

}  // namespace
}  // namespace pinion::testing
