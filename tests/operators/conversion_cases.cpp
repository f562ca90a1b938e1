#include <fmt/format.h>

#include <numeric>

#include "case_list.hpp"

namespace pinion::testing {
namespace {

using enum Element;

void add_casts(CaseList& list) {
  const std::vector<double> edges = {
      0, -0.0, 0.4, 0.5, 0.999, 1, -0.999, -1.5, 2.5, 254.9, 255.5, 256, 0.5 / 255, 1.5 / 255, 16777217,
      2147483520, 2147483647, 2147483648, -2147483648, -2147483904, 1e30, 1e300, -1e300, 1e-40, 1e-300,
      infinite, -infinite, undefined,
      // Ties, the largest numbers and the subnormal ones of float16.
      1 + 0x1p-11, 1 + 0x3p-11, 1 + 0x1p-11 + 0x1p-23, 2049, 2051, 65504, 65519, 65520, 0x1p-14, 0x1p-24,
      0x1p-25, 0x3p-25, 0x1.01p-25, -0x1.ffcp-15};
  for (const Element from : every_element) {
    for (const Element to : every_element) {
      if (is_complex(from) && !is_complex(to)) continue;
      const std::string reference = "converted(a, '" + to_string(from) + "', '" + to_string(to) + "')";
      const Array row = row_of(edges, from);
      const bool is_main = from == Float32   ? to != from
                           : from == Float64 ? to == Int32 || to == Float16
                                             : to == Float32;
      list.add({row}, USE(cast(a, to)), reference, with_element(row.type(), to)).on_device(is_main);
      for (const FieldType& type : {FieldType{{}, {}, from}, FieldType{{2, 1, 3}, {5, 7}, from}})
        list.add({random_array(type, 1)}, USE(cast(a, to)), reference, with_element(type, to));
    }
  }
  std::vector<std::uint8_t> bytes(256);
  std::iota(bytes.begin(), bytes.end(), 0);
  const Array channels = Array({256}, bytes).as(Color);
  list.add({channels}, USE(cast(a, Float32)), "a / 255", {{256}, {}});
  list.add({channels}, USE(cast(cast(a, Float32), Color)), "a", channels.type()).on_device();
  // A narrow type must round even where fusion keeps it out of memory.
  list.add({random_array({{37}, {}}, 2)}, USE(cast(a, Float16) - a), "a.astype(np.float16) - a", {{37}, {}})
      .on_device();
}

void add_complex_parts(CaseList& list) {
  for (const FieldType& type : awkward_types()) {
    if (type.grid.rank() == 3) continue;
    const bool is_wide = type.element == Float64 || type.element == Complex128;
    const FieldType real = with_element(type, is_wide ? Float64 : Float32);
    const FieldType both = with_element(type, is_wide ? Complex128 : Complex64);
    const std::vector<Array> inputs = {random_array(type, 1), random_array(type, 2)};
    const std::string a = "as_float(" + as_numbers("a", type.element) + ")";
    const std::string b = "as_float(" + as_numbers("b", type.element) + ")";
    const double rounding = rounding_of(real.element);
    const bool is_main = type.grid == Shape{3, 19};
    list.add_each(inputs, {{USE(real_part(a)), a + ".real"}, {USE(imaginary_part(a)), a + ".imag"}}, real)
        .on_device(is_main && is_complex(type.element));
    list.add_each(inputs, {{USE(magnitude(a)), "np.abs(" + a + ")"}, {USE(phase(a)), "np.angle(" + a + ")"}},
                  real, rounding)
        .inexact()
        .on_device(is_main && type.element == Complex64);
    list.add_each(inputs, {{USE(conjugate(a)), "np.conj(" + a + ")"}, {USE(to_generic_complex_field(a)), a}},
                  both)
        .on_device(type.tensor == Shape{5, 7} && type.element == Complex64);
    if (is_complex(type.element)) continue;
    list.add_each(inputs,
                  {{USE(complex(a)), a},
                   {USE(complex(a, b)), fmt::format("from_parts({}, {})", a, b)},
                   {USE(complex(2, b)), "from_parts(2, " + b + ")"},
                   {USE(polar_complex(a, b)), fmt::format("{} * np.exp(1j * {})", a, b)},
                   {USE(polar_complex(2, b)), "2 * np.exp(1j * " + b + ")"},
                   {USE(polar_complex(a, 0.5)), a + " * np.exp(0.5j)"}},
                  both, rounding)
        .inexact()
        .on_device(is_main && type.element == Float32);
  }
  for (const Element element : complex_elements) {
    const Element part = element == Complex64 ? Float32 : Float64;
    const int most = element == Complex64 ? 127 : 1023;
    // Dividing by one part brings every size to about 1, so that the tolerance holds for each.
    std::vector<double> sizes;
    for (int exponent = 1 - most; exponent < most; exponent += 3) sizes.push_back(std::ldexp(1.3, exponent));
    const Array row = row_of(sizes, part);
    list.add({row}, USE(magnitude(complex(a, a * -0.75)) / a), "np.hypot(a, a * 0.75) / a", row.type())
        .within(rounding_of(part))
        .on_device();
    const std::vector<Array> odd = all_pairs({0, -0.0, 1, infinite, -infinite}, part);
    list.add_each(
        odd,
        {{USE(magnitude(complex(a, b))), "np.hypot(a, b)"}, {USE(phase(complex(a, b))), "np.arctan2(b, a)"}},
        odd[0].type(), rounding_of(part));
  }
}

void add_colors(CaseList& list) {
  for (const Element element : {Color, UInt8, Float16, Float32, Float64}) {
    const std::string from = ", '" + to_string(element) + "', 'color')";
    for (const Shape& grid : {Shape{}, Shape{1}, Shape{3, 19}}) {
      const bool is_main = grid.rank() == 2 && (element == Color || element == Float32);
      for (const int channels : {3, 4}) {
        const std::string a = as_numbers("a", element);
        list.add_each({random_array({grid, {channels}, element}, 1)},
                      {{USE(red(a)), a + "[..., 0]"},
                       {USE(green(a)), a + "[..., 1]"},
                       {USE(blue(a)), a + "[..., 2]"},
                       {USE(luminance(a)), a + "[..., :3] @ [0.299, 0.587, 0.114]"}},
                      {grid, {}, element == Float64 ? Float64 : Float32},
                      rounding_of(element == Color ? Float32 : element))
            .on_device(is_main && channels == (element == Color ? 3 : 4));
      }
      const FieldType plane{grid, {}, element};
      const FieldType image{grid, {3}, Color};
      const double most = element == UInt8 ? 256 : 1.2;
      list.add({random_array(plane, 2, -0.2, most), random_array(plane, 3), random_array(plane, 4)},
               USE(color_field(a, b, c)), "converted(np.stack([a, b, c], -1)" + from, image)
          .on_device(is_main);
      for (const Use& use : {USE(color_field(a)), USE(to_color_field(a))}) {
        list.add({random_array(plane, 5)}, use, "converted(np.stack([a, a, a], -1)" + from, image);
        list.add({random_array({grid, {3}, element}, 6, -0.2, most)}, use, "converted(a" + from, image);
      }
    }
  }
}

void add_checked_conversions(CaseList& list) {
  const Array scalars = random_array({{5}, {}, Int32}, 1);
  const Array vectors = random_array({{5}, {2}, Float64}, 2);
  const Array matrices = random_array({{5}, {2, 3}}, 3);
  list.add({scalars}, USE(to_scalar_field(a)), "a", scalars.type());
  list.add({vectors}, USE(to_vector_field(a)), "a", vectors.type());
  list.add({random_array({{2, 5}, {3}, Color}, 4)}, USE(to_vector_field(a)), "a / 255", {{2, 5}, {3}});
  list.add({matrices}, USE(to_matrix_field(a)), "a", matrices.type());
  list.add({scalars}, USE(to_complex_field(a)), "a + 0j", {{5}, {}, Complex64});
  list.add({vectors}, USE(to_complex_vector_field(a)), "a + 0j", {{5}, {2}, Complex128});
}

const Family conversion([](std::vector<Case>& cases) {
  CaseList list(cases);
  add_casts(list);
  add_complex_parts(list);
  add_colors(list);
  add_checked_conversions(list);
});

}  // namespace
}  // namespace pinion::testing
