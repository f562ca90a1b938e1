#include <fmt/format.h>

#include "case_list.hpp"

namespace pinion::testing {
namespace {

using enum Element;

Array number(double value, Element element = Float32) { return Array({}, std::vector{value}).as(element); }

const std::vector<double> odd_indices = {0,  1,  2,   -0.5, 0.99, 2.99, -1,        3,        4,
                                         -7, 40, 1e9, -1e9, 3e9,  -3e9, undefined, infinite, -infinite};

void add_boxes(CaseList& list, Element element) {
  const FieldType type{{5, 21}, {3}, element};
  const Array x = random_array(type, 1);
  const auto slices = [&](const Use& use, const std::string& reference, const Shape& grid,
                          const Shape& tensor) {
    list.add({x}, use, reference, {grid, tensor, element}).on_device_every(19);
  };
  slices(USE(slice(a, {{1, 4}, {2, 20}})), "a[1:4, 2:20]", {3, 18}, {3});
  slices(USE(slice(a, {{-2, -1}})), "a[-2:-1]", {1, 21}, {3});
  slices(USE(slice(a, {{}, {1, 21, 3}, Range::from(1)})), "a[:, 1::3, 1:]", {5, 7}, {2});
  slices(USE(slice(a, {{0, 5, INT64_MAX}, Range::from(-1)})), "a[:1, -1:]", {1, 1}, {3});
  slices(USE(slice(a, 4)), "a[4]", {21}, {3});
  slices(USE(slice(slice(a, -5), -1)), "a[0, -1]", {}, {3});
  slices(USE(trim(a, {1, 17})), "a[:1, :17]", {1, 17}, {3});
  for (const double index : {2.9, -3.0, 1e20, undefined})
    list.add({x, number(index)}, USE(slice(a, b)), "gathered(a, [b], 'nearest')", {{21}, {3}, element})
        .on_device_every(19);

  const auto assigns = [&](const Use& use, const std::string& reference, const Shape& grid,
                           const Shape& tensor) {
    list.add({x, random_array({grid, tensor, element}, 2)}, use, "assigned(a, np.s_" + reference + ")", type)
        .on_device_every(19);
  };
  assigns(USE(assign(a, {{1, 3}, {2, 20}}, b)), "[1:3, 2:20], b", {2, 18}, {3});
  assigns(USE(assign(a, {{0, 5, 2}, {3, 20, 4}}, b)), "[::2, 3:20:4], b[..., None]", {3, 5}, {});
  assigns(USE(assign(a, {{}, Range::from(-1)}, b)), "[:, -1:], b[:, -1:]", {5, 21}, {3});
  assigns(USE(assign(a, {{}, {}, {1, 3}}, b)), "[..., 1:], b", {}, {2});
  assigns(USE(assign(a, {{2, 4}, {}, {1, 3}}, b)), "[2:4, :, 1:], b[2:4, :, 1:]", {5, 21}, {3});
  assigns(USE(assign(a, {}, b)), "[...], b", {}, {});
  assigns(USE(assign(a, {{0, 1}}, 0.6)), "[:1], " + as_stored("0.6", element), {}, {});
}

void add_choices(CaseList& list, Element element) {
  const FieldType type{{3, 19}, {2}, element};
  const Array indices = row_of(odd_indices);
  const std::vector<Array> options = {random_array(type, 3), random_array(type, 4)};
  for (const double index : {0.0, 1.9, -0.5, 3.0, -1.0, undefined}) {
    list.add({options[0], options[1], number(index)}, USE(select({a, b, a}, c)),
             "chosen(np.stack([a, b, a], -1), c)", type)
        .on_device_every(23);
  }
  const FieldType line{indices.grid(), {}, element};
  list.add({random_array(line, 5), random_array(line, 6), indices}, USE(select({a, b}, c)),
           "chosen(np.stack([a, b], -1), c)", line)
      .on_device_every(23);
  for (const int length : {1, 3, 20, 41}) {
    const Array vectors = random_array({{19}, {length}, element}, 7);
    const Array wanted = random_array({{19}, {4}}, 8, -2, length + 1);
    list.add({vectors, wanted}, USE(vector_elements(a, b)), "chosen(a[:, None], b)", {{19}, {4}, element})
        .on_device_every(11);
    list.add({vectors, indices.with_grid_rank(0)}, USE(vector_elements(a, b)), "chosen(a[:, None], b)",
             {{19}, indices.grid(), element});
    list.add({random_array({{}, {length}, element}, 9), wanted.as(Int32)}, USE(vector_elements(a, b)),
             "chosen(a, b)", {{19}, {4}, element});
  }
}

void add_gathers(CaseList& list, const BorderMode& rule) {
  const Border border = rule.border;
  const std::string mode = std::string(", ") + rule.mode + ")";
  const Array rows = random_array({{3, 19}, {}, Int32}, 1, -12, 16);
  const Array columns = random_array({{3, 19}, {}}, 2, -9, 16);
  for (const Element element : every_element) {
    const Array x = random_array({{5, 7}, {3}, element}, 3);
    list.add({x, rows, columns}, USE(gather(a, {b, c}, border)), "gathered(a, [b, c]" + mode,
             {{3, 19}, {3}, element})
        .on_device_every(31);
    list.add({x, rows}, USE(gather(a, {b}, border)), "gathered(a, [b]" + mode, {{3, 19, 7}, {3}, element})
        .on_device_every(31);
    list.add({x, rows, columns}, USE(gather(a, {-1, b, c}, border)), "gathered(a, [-1, b, c]" + mode,
             {{3, 19}, {}, element})
        .on_device_every(31);
  }
  const Array far = row_of({INT32_MAX, INT32_MIN, (1 << 30) + 1, -(1 << 30) - 3, (1 << 29) + 2, 5}, Int32);
  for (const int length : {1, 2, 7}) {
    const Array x = random_array({{length}, {}}, 4);
    for (const Array& indices :
         {row_of(odd_indices), far, row_of({0, 1, 9, 255}, UInt8), row_of({0, 1}, Bool)}) {
      list.add({x, indices}, USE(gather(a, {b}, border)), "gathered(a, [b]" + mode, {indices.grid(), {}})
          .on_device(length == 7 && indices.element() == (border <= Border::Clamp ? Float32 : Int32));
    }
  }
  // A table of colours, with an index for each channel.
  list.add({random_array({{256}, {}}, 5), random_array({{3, 19}, {3}, UInt8}, 6)},
           USE(gather(a, {b}, border)), "a[b]", {{3, 19}, {3}})
      .on_device(border == Border::Clamp);
}

void add_scatters(CaseList& list) {
  const Array rows = random_array({{6, 19}, {}, Int32}, 1, -1, 4);
  const Array columns = random_array({{6, 19}, {}}, 2, -2, 6);
  for (const Element element : every_element) {
    const std::string a = as_numbers("a", element);
    const auto sums = [&](const std::string& values, const std::string& indices) {
      return as_stored(fmt::format("scattered({}, {}, {})", a, indices, values), element);
    };
    const double tolerance = is_integer(element) ? 0 : rounding_of(element);
    for (const Shape& tensor : {Shape{}, Shape{2}, Shape{5, 7}}) {
      const FieldType type{{3, 5}, tensor, element};
      const FieldType result = with_element(type, sum_of(element));
      const Array values =
          random_array({{6, 19}, tensor, element}, 3, element == Color ? 0 : -3, element == Color ? 0.1 : 3);
      list.add({random_array(type, 4), values, columns}, USE(scatter_add(a, {c / 2, c}, b)),
               sums(as_numbers("b", element), "[c / 2, c]"), result)
          .within(tolerance)
          .on_device(tensor == Shape{} ? element == Int32 : tensor == Shape{2} && element == Float32);
      list.add({random_array(type, 5), rows, columns}, USE(scatter_add(a, {b, c}, 1)), sums("1", "[b, c]"),
               result)
          .within(tolerance);
      list.add({random_array(type, 6)}, USE(scatter_add(a, {2, 4}, 1)), sums("1", "[2, 4]"), result)
          .within(tolerance);
    }
  }
  const Array indices = row_of(odd_indices);
  list.add({random_array({{3}, {}, Int32}, 7), indices}, USE(scatter_add(a, {b}, 5)), "scattered(a, [b], 5)",
           {{3}, {}, Int32})
      .on_device();
  list.add({random_array({{1, 2, 1}, {}, Int32}, 8), rows}, USE(scatter_add(a, {0, b, 0}, 0.5)),
           "scattered(a * 1.0, [0, b, 0], 0.5)", {{1, 2, 1}, {}});
  list.add({number(3, Int32), rows}, USE(scatter_add(a, {}, b)), "a + b.sum()", {{}, {}, Int32});
  list.add({random_array({{3}, {2}}, 9), rows, columns}, USE(scatter_add(a, {b}, c)),
           "scattered(a, [b], c[..., None])", {{3}, {2}})
      .within(1e-6);
}

void add_hard_sums(CaseList& list, Element element) {
  const double huge = element == Float32 ? 0x1p127 : 0x1p1023;
  const double tiny = element == Float32 ? 0x1p-149 : 0x1p-1074;
  const std::vector<std::vector<double>> bins = {{huge, huge / 2},
                                                 {huge, huge},
                                                 {huge, huge, -huge},
                                                 {tiny, 2 * tiny},
                                                 {1e-30, 1e-30},
                                                 {1e9, 1, -1e9},
                                                 {0.1, -0.1},
                                                 {},
                                                 {infinite, -huge},
                                                 {-infinite, 1, -infinite},
                                                 {infinite, -infinite},
                                                 {1, undefined, infinite},
                                                 {-0.0},
                                                 {16777216, 1, 1},
                                                 {-huge, -huge}};
  std::vector<double> values;
  std::vector<std::int32_t> targets;
  for (std::int32_t bin = 0; bin < std::ssize(bins); ++bin) {
    values.insert(values.end(), bins[bin].begin(), bins[bin].end());
    targets.resize(values.size(), bin);
  }
  const Array zeros = Array({bins.size()}, std::vector<double>(bins.size())).as(element);
  list.add({zeros, Array({targets.size()}, targets), Array({values.size()}, values).as(element)},
           USE(scatter_add(a, {b}, c)), "scattered(a, [b], c)", zeros.type())
      .on_device();
  // So many terms that the sums of their digits pass 2^32, in both directions.
  for (const double sign : {1, -1}) {
    const FieldType many{{20'000}, {}, element};
    list.add({zeros, random_array(with_element(many, Int32), 1, 0, 2), random_array(many, 2, sign, 2 * sign)},
             USE(scatter_add(a, {b}, c)), "scattered(a, [b], c)", zeros.type())
        .within(rounding_of(element) / 5)
        .on_device(sign < 0 && element == Float32);
  }
}

void add_histograms(CaseList& list) {
  const auto counts = [](int bins) { return FieldType{{bins}, {}, Int32}; };
  for (const FieldType& type : awkward_types()) {
    if (is_complex(type.element)) continue;
    const double high = is_integer(type.element) ? 96 : 0.75;
    const std::string range = "(" + std::to_string(-high / 3) + ", " + std::to_string(high) + ")";
    list.add({random_array(type, 1)}, USE(histogram(a, 8, -high / 3, high)),
             "np.histogram(" + as_numbers("a", type.element) + ", 8, " + range + ")[0]", counts(8))
        .on_device_every(31);
  }
  const Array edges = row_of({0, -0.0, 1, 2, 3, 4, 3.9999, 4.0001, -1e-30, undefined, infinite, -infinite});
  list.add({edges}, USE(histogram(a, 4, 0, 4)), "np.histogram(a, 4, (0, 4))[0]", counts(4)).on_device();
  list.add({edges}, USE(histogram(a, 1, 1, 3)), "np.histogram(a, 1, (1, 3))[0]", counts(1));
  const Array bytes = random_array({{70, 67}, {}, UInt8}, 2);
  list.add({bytes}, USE(histogram(a, 256, 0, 256)), "np.bincount(a.ravel(), minlength=256)", counts(256))
      .on_device();
  list.add({bytes}, USE(histogram(a, 255, 0, 255)), "np.histogram(a, np.arange(256))[0]", counts(255));
  list.add({bytes.as(Color)}, USE(histogram(a, 256, 0, 1)), "np.bincount(a.ravel(), minlength=256)",
           counts(256));
  list.add({random_array({{9, 19}, {}}, 3)}, USE(histogram(a, 7, field_reduce_min(a), field_reduce_max(a))),
           "np.histogram(a, 7)[0]", counts(7))
      .on_device();
}

const Family indexing([](std::vector<Case>& cases) {
  CaseList list(cases);
  for (const auto add : {add_boxes, add_choices}) {
    for (const Element element : every_element) add(list, element);
  }
  for (const BorderMode& rule : border_modes) add_gathers(list, rule);
  add_scatters(list);
  for (const Element element : {Float32, Float64}) add_hard_sums(list, element);
  add_histograms(list);
});

}  // namespace
}  // namespace pinion::testing
