#include <fmt/format.h>

#include "case_list.hpp"

namespace pinion::testing {
namespace {

using enum Element;

/// `uses` with references in which `a` and `b` are the numbers that the inputs stand for.
std::vector<UseAndReference> on_numbers(std::vector<UseAndReference> uses, Element first, Element second) {
  for (auto& [use, reference] : uses) {
    reference =
        fmt::format("(lambda a, b: {})({}, {})", reference, as_numbers("a", first), as_numbers("b", second));
  }
  return uses;
}

/// The functions that every device rounds alike, on two real arrays of one type.
void add_exact_functions(CaseList& list, const std::vector<Array>& inputs, bool runs_on_device) {
  const FieldType type = inputs[0].type();
  const auto add = [&](const std::vector<UseAndReference>& uses, Element result) {
    list.add_each(inputs, on_numbers(uses, type.element, type.element), with_element(type, result))
        .on_device(runs_on_device);
  };
  add({{USE(a + b), "a + b"},
       {USE(a - b), "a - b"},
       {USE(a * b), "a * b"},
       {USE(a % b), "remainder_of(a, b)"},
       {USE(floor_divide(a, b)), "floor_quotient(a, b)"},
       {USE(-a), "-a"},
       {USE(abs(a)), "np.abs(a)"},
       {USE(sq(a)), "a * a"},
       {USE(floor(a)), "np.floor(a)"},
       {USE(ceil(a)), "np.ceil(a)"},
       {USE(round(a)), "np.rint(a)"},
       {USE(signum(a)), "np.nan_to_num(np.sign(a))"}},
      sum_of(type.element));
  add({{USE(a < b), "a < b"},
       {USE(a <= b), "a <= b"},
       {USE(a > b), "a > b"},
       {USE(a >= b), "a >= b"},
       {USE(a == b), "a == b"},
       {USE(a != b), "a != b"},
       {USE(min(a, b)), "np.minimum(a, b)"},
       {USE(max(a, b)), "np.maximum(a, b)"},
       {USE(clamp(a, 0, b)), "np.clip(a, 0, b)"},
       {USE(where(a, b, 1)), "np.where(a, b, 1)"},
       {USE(copy(a)), "a"}},
      type.element);
  list.add_each(inputs,
                on_numbers({{USE(a && b), "np.logical_and(a, b)"},
                            {USE(a || b), "np.logical_or(a, b)"},
                            {USE(a && 0.5), "a != 0"},
                            {USE(!a), "np.logical_not(a)"},
                            {USE(is_nan(a)), "np.isnan(a)"},
                            {USE(is_finite(a)), "np.isfinite(a)"}},
                           type.element, type.element),
                with_element(type, Bool))
      .on_device(runs_on_device && type.element != Float16);
  list.add_each(inputs,
                on_numbers({{USE(a / b), "as_float(a) / as_float(b)"},
                            {USE(reciprocal(a)), "1 / as_float(a)"},
                            {USE(sqrt(a)), "np.sqrt(as_float(a))"},
                            {USE(pow(a, 1)), "as_float(a)"},
                            {USE(pow(a, 2)), "as_float(a) * as_float(a)"}},
                           type.element, type.element),
                with_element(type, quotient_of(type.element)))
      .on_device(runs_on_device && !is_integer(type.element));
}

void add_real_cases(CaseList& list) {
  for (const FieldType& type : awkward_types()) {
    if (is_complex(type.element) || type.grid.rank() == 3) continue;
    const bool is_byte = size_of(type.element) == 1;
    add_exact_functions(list, {random_array(type, 1), random_array(type, 2)},
                        is_byte && type.grid == Shape{37});
  }
  const std::vector<double> floats = {0,   -0.0, 1,   -1,   0.5,   -0.5,  1.5,      2.5,       -2.5,
                                      0.1, 7,    6e4, 3e38, -3e38, 1e-40, infinite, -infinite, undefined};
  for (const Element element : {Float32, Float64, Float16})
    add_exact_functions(list, all_pairs(floats, element), true);
  const std::vector<double> integers = {0,  1,   -1,  2,     -2,        3,         -7,           7, 31, 32,
                                        33, -33, 255, 46341, INT32_MAX, INT32_MIN, INT32_MIN + 1};
  const std::vector<Array> pairs = all_pairs(integers, Int32);
  add_exact_functions(list, pairs, true);

  for (const Element element : {Int32, UInt8, Bool}) {
    const std::vector<Array> inputs = all_pairs(integers, element);
    const FieldType type = inputs[0].type();
    list.add_each(inputs,
                  {{USE(bitwise_and(a, b)), "a & b"},
                   {USE(bitwise_or(a, b)), "a | b"},
                   {USE(bitwise_xor(a, b)), "a ^ b"}},
                  type)
        .on_device(element != Bool);
    list.add_each(inputs,
                  on_numbers({{USE(left_shift(a, b)), "a << (b % 32)"},
                              {USE(right_shift(a, b)), "a >> (b % 32)"},
                              {USE(right_shift(a, 3)), "a >> 3"},
                              {USE(floor_divide(a, -4)), "a // -4"},
                              {USE(a % 5), "np.fmod(a, 5)"}},
                             element, element),
                  with_element(type, Int32))
        .on_device(element == Int32);
  }
}

void add_transcendental_cases(CaseList& list) {
  const std::vector<UseAndReference> functions = {
      {USE(exp(a)), "np.exp(a)"},           {USE(log(b)), "np.log(b)"},
      {USE(sin(a)), "np.sin(a)"},           {USE(cos(a)), "np.cos(a)"},
      {USE(tan(a)), "np.tan(a)"},           {USE(asin(a)), "np.arcsin(a)"},
      {USE(acos(a)), "np.arccos(a)"},       {USE(atan(a)), "np.arctan(a)"},
      {USE(sinh(a)), "np.sinh(a)"},         {USE(cosh(a)), "np.cosh(a)"},
      {USE(tanh(a)), "np.tanh(a)"},         {USE(atan2(a, b)), "np.arctan2(a, b)"},
      {USE(pow(b, a)), "as_float(b) ** a"}, {USE(pow(a, 3)), "as_float(a) ** 3"},
      {USE(pow(a, 4)), "as_float(a) ** 4"}, {USE(pow(a, 5)), "as_float(a) ** 5"},
      {USE(pow(a, 0)), "np.ones_like(a)"},  {USE(pow(2, a)), "2.0 ** a"}};
  for (const Element element : real_elements) {
    const FieldType type{{3, 19}, {}, element};
    const double reach = is_integer(element) ? 3 : 1;
    list.add_each({random_array(type, 3, -reach, reach), random_array(type, 4, 0.1, 2 * reach)},
                  on_numbers(functions, element, element), with_element(type, quotient_of(element)),
                  rounding_of(element))
        .inexact()
        .on_device(element <= Float64);
  }
  for (const Element element : {Float32, Float64}) {
    const std::vector<Array> inputs =
        all_pairs({0, -0.0, 1, -1, 0.5, -2, infinite, -infinite, undefined}, element);
    list.add_each(inputs, functions, inputs[0].type(), rounding_of(element))
        .inexact()
        .on_device(element == Float32);
  }
}

void add_broadcast_cases(CaseList& list) {
  for (const FieldType& type : awkward_types()) {
    const Element element = type.element;
    const FieldType result = with_element(type, sum_of(element));
    const std::string a = as_numbers("a", element);
    const std::string b = as_numbers("b", element);
    const Array whole = random_array(type, 5);
    const std::string over_tensor = "with_new_axes(" + b + ", " + std::to_string(type.tensor.rank()) + ")";
    list.add({whole, random_array(with_grid(type, {}), 6)}, USE(b - a),
             as_stored(fmt::format("{} - {}", b, a), element), result)
        .on_device_every(37);
    list.add({whole, random_array({type.grid, {}, element}, 7)}, USE(a - b),
             as_stored(fmt::format("{} - {}", a, over_tensor), element), result)
        .on_device_every(37);
  }
  const Array columns = random_array({{3, 17}, {2, 1}}, 8);
  list.add({columns, random_array({{}, {3}}, 9)}, USE(a * b), "a * b", {{3, 17}, {2, 3}}).on_device();
  list.add({columns}, USE(a + std::vector{1.0F, 2.0F}), "a + np.float32([1, 2])", {{3, 17}, {2, 2}});
  list.add({columns}, USE(Array({}, {2}, std::vector{1, 2}) / a), "np.float32([1, 2]) / a",
           {{3, 17}, {2, 2}});
  list.add({random_array({{19}, {}, Bool}, 1), random_array({{}, {3}, Complex64}, 2),
            random_array({{19}, {}, Float64}, 3)},
           USE(where(a, b, c)), "np.where(a[:, None], b, c[:, None])", {{19}, {3}, Complex128})
      .on_device();
}

void add_mixed_cases(CaseList& list) {
  const std::vector<std::array<Element, 3>> mixtures = {
      {Bool, UInt8, Int32},          {UInt8, Int32, Int32},
      {Int32, Float16, Float32},     {Int32, Float32, Float32},
      {Int32, Float64, Float64},     {Float16, Float64, Float64},
      {Float32, Float64, Float64},   {Color, Float32, Float32},
      {Color, UInt8, Float32},       {Color, Float64, Float64},
      {UInt8, Complex64, Complex64}, {Float64, Complex64, Complex128},
      {Color, Complex64, Complex64}, {Complex64, Complex128, Complex128}};
  for (const auto& [first, second, result] : mixtures) {
    const std::string cast = ".astype('" + to_string(result) + "')";
    const std::string a = as_numbers("a", first) + cast;
    const std::string b = as_numbers("b", second) + cast;
    list.add_each({random_array({{19}, {3}, first}, 1), random_array({{19}, {3}, second}, 2)},
                  {{USE(a + b), fmt::format("{} + {}", a, b)},
                   {USE(b - a), fmt::format("{} - {}", b, a)},
                   {USE(a * b), fmt::format("{} * {}", a, b)}},
                  {{19}, {3}, result})
        .on_device_every(4);
  }
  const FieldType image{{3, 19}, {3}, Color};
  list.add_each({random_array(image, 3), random_array({{3, 19}, {}}, 4, 0, 2)},
                {{USE(a * b), "from_color(a) * b[..., None]"},
                 {USE(b - a), "b[..., None] - from_color(a)"},
                 {USE(a * 0.3), "from_color(a) * np.float32(0.3)"},
                 {USE(1 - a), "1 - from_color(a)"},
                 {USE(a * 2 - a), "from_color(to_color(from_color(a) * 2)) - from_color(a)"}},
                image)
      .on_device();
  const Array bytes = random_array({{37}, {}, UInt8}, 5);
  list.add({bytes}, USE(a * 0.5), "a * 0.5", {{37}, {}});
  list.add({bytes}, USE(a - 200), "a.astype(int) - 200", {{37}, {}, Int32});
  list.add({bytes}, USE(max(a, 300)), "np.full(37, 300)", {{37}, {}, Int32});
  list.add({bytes}, USE(clamp(a, 10, 200)), "np.clip(a, 10, 200)", bytes.type());
  list.add({bytes}, USE(a > 99.5), "a >= 100", {{37}, {}});
  list.add({bytes}, USE(where(a > 99, -1, 7)), "np.where(a > 99, -1, 7)", {{37}, {}, Int32});
  list.add({bytes}, USE(a * std::complex(0.5, 2.0)), "a * (0.5 + 2j)", {{37}, {}, Complex64});
}

void add_complex_cases(CaseList& list, Element element) {
  const Element part = element == Complex64 ? Float32 : Float64;
  const FieldType type{{3, 19}, {2}, element};
  const std::vector<Array> inputs = {random_array(type, 1), random_array(type, 2),
                                     random_array(with_element(type, part), 3)};
  const double rounding = rounding_of(element);
  list.add_each(inputs,
                {{USE(a * b), "a * b"},
                 {USE(a / b), "a / b"},
                 {USE(a / c), "a / c"},
                 {USE(c / a), "c / a"},
                 {USE(c - a), "c - a"},
                 {USE(-a), "-a"},
                 {USE(a + 2), "a + 2"},
                 {USE(a * std::complex(1.5, -2.0)), "a * (1.5 - 2j)"},
                 {USE(c / std::complex(1.5, -2.0)), "c / (1.5 - 2j)"},
                 {USE(where(c > 0, a, 3)), "np.where(c > 0, a, 3)"},
                 {USE(reciprocal(a)), "1 / a"},
                 {USE(sq(a)), "a * a"},
                 {USE(pow(a, 3)), "a ** 3"},
                 {USE(sqrt(a)), "np.sqrt(a)"}},
                type, rounding)
      .on_device();
  list.add_each(inputs, {{USE(exp(a)), "np.exp(a)"}, {USE(log(a)), "np.log(a)"}}, type, rounding)
      .inexact()
      .on_device(element == Complex64);
  list.add_each(inputs,
                {{USE(pow(a, b)), "a ** b"},
                 {USE(pow(a, 0.5)), "a ** 0.5"},
                 {USE(pow(2, a)), "2 ** a"},
                 {USE(pow(0 * a, 2.5)), "0 * a"},
                 {USE(pow(0 * a, 0)), "0 * a + 1"}},
                type, rounding);
  list.add({inputs[0]}, USE(abs(a)), "np.abs(a)", with_element(type, part)).within(rounding);

  const double largest = element == Complex64 ? 3e38 : 1.7e308;
  for (const double size : {largest, std::sqrt(largest) * 4, 1 / std::sqrt(largest) / 4, 100 / largest}) {
    const std::vector<Array> far = {random_array(type, 4, size / 2, size * 0.8),
                                    random_array(type, 5, size / 2, size)};
    list.add(far, USE(a / b), "a.astype(np.clongdouble) / b", type)
        .within(rounding)
        .on_device(size == largest);
    list.add({far[1]}, USE(sqrt(a)), "np.sqrt(a.astype(np.clongdouble))", type).within(rounding);
  }
  const std::vector<Array> axes = all_pairs({0, -0.0, 4, -4, infinite, -infinite}, part);
  const FieldType square = with_element(axes[0].type(), element);
  list.add(axes, USE(sqrt(complex(a, b))), "np.sqrt(from_parts(a, b))", square)
      .within(rounding)
      .on_device(element == Complex64);
  list.add({axes[0]}, USE(sqrt(complex(a))), "np.sqrt(from_parts(a, 0))", square);
  list.add({axes[0]}, USE(exp(complex(a * 300))), "np.exp(from_parts(a * 300, 0))", square);
  list.add({axes[0]}, USE(std::complex(1.0, 2.0) / complex(abs(a))), "from_parts(1 / abs(a), 2 / abs(a))",
           square);
  const std::vector<Array> odd = all_pairs({1, infinite, undefined}, part);
  list.add_each(odd,
                {{USE(is_nan(complex(a, b))), "np.isnan(from_parts(a, b))"},
                 {USE(is_finite(complex(a, b))), "np.isfinite(from_parts(a, b))"}},
                {{3, 3}, {}, Bool});
}

const Family pointwise([](std::vector<Case>& cases) {
  CaseList list(cases);
  add_real_cases(list);
  add_transcendental_cases(list);
  add_broadcast_cases(list);
  add_mixed_cases(list);
  for (const Element element : complex_elements) add_complex_cases(list, element);
});

}  // namespace
}  // namespace pinion::testing
