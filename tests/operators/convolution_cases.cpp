#include <cmath>

#include "filter_case_list.hpp"

namespace pinion::testing {
namespace {

using enum Element;
using std::to_string;

const std::vector<Border> all_borders = {Border::Zero,   Border::Clamp, Border::Cyclic,
                                         Border::Mirror, Border::Valid, Border::Full};

/// The arguments of a convolution besides its two fields.
struct Rule {
  Border border = Border::Zero;
  Filtering filtering;

  bool accepts(const Shape& grid, const Shape& taps) const {
    for (std::size_t axis = 0; axis < grid.rank(); ++axis) {
      if (border == Border::Valid && taps[axis] > grid[axis] * filtering.upsample_input) return false;
      if (border <= Border::Mirror && taps[axis] % 2 == 0) return false;
    }
    return border != Border::Clamp || filtering.upsample_input == 1;
  }

  Shape output(const Shape& grid, const Shape& taps) const {
    const int growth = border == Border::Full ? 1 : (border == Border::Valid ? -1 : 0);
    std::vector<std::int64_t> extents;
    for (std::size_t axis = 0; axis < grid.rank(); ++axis) {
      const std::int64_t length = grid[axis] * filtering.upsample_input + growth * (taps[axis] - 1);
      extents.push_back((length - 1) / filtering.downsample_output + 1);
    }
    return extents;
  }

  std::string arguments() const {
    return python(border) + ", " + to_string(filtering.upsample_input) + ", " +
           to_string(filtering.downsample_output);
  }

  std::string name() const { return (filtering.method == Method::Fft ? " by FFT " : " ") + arguments(); }

  std::string call(const std::string& function, std::size_t rank,
                   const std::string& operands = "a, b") const {
    return function + "(" + operands + ", " + to_string(rank) + ", " + arguments() + ")";
  }
};

/// Both operators, with a filter that may change.
void add_filter(const FilterCases& add, const Array& a, const Array& filter, const Rule& rule,
                const Shape& tensor = {}, Element element = Float32, bool is_on_device = false) {
  if (!rule.accepts(a.grid(), filter.grid())) return;
  const FieldType type{rule.output(a.grid(), filter.grid()), tensor, element};
  const auto reference = [&](const std::string& function) {
    const std::string operands = meant(a.element()) + ", " + meant(filter.element(), "b");
    return as_stored(rule.call(function, a.grid().rank(), operands), element);
  };
  const Device device = rule.filtering.method == Method::Fft ? Device::Close : Device::SameBits;
  add("cross_correlate" + rule.name(), {a, filter},
      BUILD(cross_correlate(x[0], x[1], rule.border, rule.filtering)), reference("correlated"), type,
      few_roundings(element));
  add("convolve" + rule.name(), {a, filter}, BUILD(convolve(x[0], x[1], rule.border, rule.filtering)),
      reference("convolved"), type, few_roundings(element), device_if(is_on_device, device));
}

void add_shapes(const FilterCases& add, Border border, Method method) {
  const std::vector<std::pair<Shape, Shape>> shapes = {
      {{1}, {1}}, {{1}, {5}},       {{2}, {9}},       {{12}, {5}},      {{11}, {4}},
      {{5}, {5}}, {{4, 1}, {3, 1}}, {{3, 4}, {9, 3}}, {{6, 8}, {2, 3}}, {{3, 4, 5}, {3, 1, 3}},
  };
  for (const auto& [grid, taps] : shapes) {
    for (const auto& [up, down] : {std::pair(1, 1), {2, 1}, {1, 2}, {3, 2}})
      add_filter(add, noise(grid), other_noise(taps), {border, {up, down, method}});
  }
  add_filter(add, noise({6, 20}), other_noise({3, 5}), {border, {.method = method}}, {}, Float32,
             method != Method::Fft || border == Border::Full);
}

void add_elements(const FilterCases& add, Method method) {
  struct Elements {
    Element input;
    Element filter;
    Element result;
    bool is_on_device = false;
  };
  const std::vector<Elements> choices = {
      {Float64, Float32, Float64},      {Float32, Float64, Float64},
      {Float16, Float16, Float32},      {Int32, Int32, Int32},
      {UInt8, Int32, Int32, true},      {Bool, Bool, Int32},
      {UInt8, Float32, Float32},        {Float32, UInt8, Float32},
      {Color, Float32, Color, true},    {Color, Float64, Color},
      {Complex64, Float32, Complex64},  {Float32, Complex64, Complex64},
      {Complex64, Float64, Complex128}, {Complex64, Complex64, Complex64, true},
  };
  const Rule rule{Border::Mirror, {.method = method}};
  const bool is_direct = method != Method::Fft;
  for (const auto& [input, filter, result, is_on_device] : choices) {
    if (!is_direct && is_integer(result)) continue;
    add_filter(add, noise({4, 19}, {3}, input), other_noise({3, 5}, {}, filter), rule, {3}, result,
               is_on_device && (is_direct || is_complex(result)));
  }
  add_filter(add, noise({4, 19}), other_noise({3, 3}, {2, 2}), rule, {2, 2}, Float32, is_direct);
  add_filter(add, noise({19}, {35}), other_noise({3}, {35}), rule, {35}, Float32, is_direct);
  add_filter(add, noise({4, 5}, {2, 1}), other_noise({3, 3}, {3}), rule, {2, 3});
  add_filter(add, noise({4, 5}, {3}, Color), other_noise({3, 3}, {3}), rule, {3});
  add_filter(add, noise({4, 5}, {}, Complex64), other_noise({3, 3}, {2}, Complex64),
             {Border::Full, {2, 3, method}}, {2}, Complex64);
}

/// The outer product of a random line for each axis.
Array separable_filter(const Shape& taps, Element element = Float32) {
  std::vector<double> product = {1};
  for (const std::int64_t side : taps) {
    std::vector<double> longer;
    const std::vector<double> line = noise({side}, {}, Float64, product.size()).to_vector<double>();
    for (const double earlier : product) {
      for (const double factor : line) longer.push_back(earlier * factor);
    }
    product = longer;
  }
  return numbers(taps, {}, product, element);
}

/// The filter is a constant of the graph. It is an input too, for the reference alone.
void add_constant_filter(const FilterCases& add, const std::string& kind, const Array& a, const Array& filter,
                         const Rule& rule, Element element = Float32, Device device = Device::None) {
  if (!rule.accepts(a.grid(), filter.grid())) return;
  add("convolve with a " + kind + " constant" + rule.name(), {a, filter},
      BUILD(convolve(x[0], filter, rule.border, rule.filtering)),
      as_stored(rule.call("convolved", a.grid().rank(), meant(a.element()) + ", b"), element),
      {rule.output(a.grid(), filter.grid()), a.tensor(), element}, few_roundings(element), device);
}

void add_constant_filters(const FilterCases& add) {
  const Array image = noise({9, 19});
  const Array square = separable_filter({7, 9});
  for (const Border border : all_borders) {
    add_constant_filter(add, "separable", image, square, {border}, Float32,
                        device_if(border == Border::Mirror));
    add_constant_filter(add, "separable", image, square, {border, {2, 3}}, Float32,
                        device_if(border == Border::Full));
    add_constant_filter(add, "separable", image, separable_filter({8, 6}), {border});
    add_constant_filter(add, "separable", noise({2, 3}), square, {border});
    add_constant_filter(add, "separable", noise({4, 5, 6}, {2}), separable_filter({3, 5, 5}), {border});
  }
  add_constant_filter(add, "nearly separable", image, planted(square, square.at(9) + 1e-3, {9}), {});
  add_constant_filter(add, "zero", image, repeated(0, {7, 7}), {});
  add_constant_filter(add, "sparse", image, planted(repeated(0, {7, 7}), 2, {10}), {});
  add_constant_filter(add, "separable", image, separable_filter({7, 9}, Float64), {}, Float64);
  for (const Promotion& element : promotions) {
    add_constant_filter(add, "separable", noise({4, 9}, {3}, element.given), square, {Border::Clamp},
                        element.given == Color ? Color : element.fraction);
  }
  add("cross_correlate in the order of the taps", {image, square},
      BUILD(cross_correlate(x[0], square, Border::Clamp, {.method = Method::Direct})),
      "correlated_in_order(a, b, 'Clamp')", {{9, 19}}, 0, Device::SameBits);
}

void add_large_filters(const FilterCases& add) {
  const auto valid = BUILD(cross_correlate(x[0], x[1], Border::Valid));
  add("cross_correlate with a long filter", {noise({48, 50}), other_noise({47, 47})}, valid,
      "signal.correlate(widest(a), b, 'valid')", {{2, 4}}, 1e-6, Device::SameBits);
  add("cross_correlate with a long filter", {noise({2100}, {2}, Complex64), other_noise({2098})}, valid,
      "correlated(a, b, 1, 'Valid')", {{3}, {2}, Complex64}, 1e-6);
  add("cross_correlate with a long constant", {repeated(0.1, {100'001}), repeated(1, {100'000})}, valid,
      "[1e4, 1e4]", {{2}}, 1e-6);
  add("cross_correlate in the order of the taps", {noise({2100}), other_noise({2098})},
      BUILD(cross_correlate(x[0], x[1], Border::Valid, {.method = Method::Direct})),
      "correlated_in_order(a, b, 'Valid')", {{3}});
  for (const Border border : same_size_borders)
    add_filter(add, noise({5}), other_noise({2051}), {border}, {}, Float32, border == Border::Mirror);

  // The cost rule picks the FFT for these, which shows in how far a NaN spreads.
  const Array image = noise({140, 140});
  const Array filter = other_noise({31, 31});
  const auto cyclic = BUILD(convolve(x[0], x[1], Border::Cyclic));
  add("convolve with a large filter", {image, filter}, cyclic, "ndimage.convolve(widest(a), b, mode='wrap')",
      image.type(), 2e-6, Device::Close);
  add("convolve NaN with a large filter", {planted(image, undefined, {0}), filter}, cyclic, "a * np.nan",
      image.type());
  add("convolve NaN with a small filter", {planted(noise({9, 9}), undefined, {0}), other_noise({3, 3})},
      cyclic, "ndimage.convolve(widest(a), b, mode='wrap')", {{9, 9}}, 1e-6);
}

void add_separable(const FilterCases& add) {
  const Array along = other_noise({5});
  const Array down = noise({3}, {}, Float32, 3);
  for (const Border border : all_borders) {
    const Rule rule{border};
    const FieldType type{rule.output({4, 19}, {3, 5})};
    add("cross_correlate_separable" + rule.name(), {noise({4, 19}), along, down},
        BUILD(cross_correlate_separable(x[0], x[1], x[2], border)),
        rule.call("correlated", 2, "a, np.outer(widest(c), b)"), type, 1e-6);
    add("convolve_separable" + rule.name(), {noise({4, 19}), along, down},
        BUILD(convolve_separable(x[0], x[1], x[2], border)),
        rule.call("convolved", 2, "a, np.outer(widest(c), b)"), type, 1e-6,
        device_if(border == Border::Clamp));
  }
  for (const Promotion& element : promotions) {
    const Array a = noise({4, 7}, {3}, element.given);
    const Element result = element.given == Color ? Color : element.fraction;
    const std::string input = meant(element.given);
    add("convolve_separable", {a, along, down}, BUILD(convolve_separable(x[0], x[1], x[2], Border::Zero)),
        as_stored("convolved(" + input + ", np.outer(widest(c), b), 2, 'Zero')", result),
        {{4, 7}, {3}, result}, few_roundings(result));
    add("gaussian_blur", {a}, BUILD(gaussian_blur(x[0], 0.8)),
        as_stored("ndimage.gaussian_filter(" + input + ", (0.8, 0.8, 0), mode='nearest')", result),
        {{4, 7}, {3}, result}, few_roundings(result), device_if(result == Color));
  }
  for (const Border border : same_size_borders) {
    for (const Shape& grid : {Shape{}, {1}, {23}, {5, 19}, {3, 4, 5}}) {
      for (const double sigma : {0.0, 0.1, 1.4}) {
        add("gaussian_blur by " + to_string(sigma) + " " + to_string(border), {noise(grid)},
            BUILD(gaussian_blur(x[0], sigma, border)),
            "ndimage.gaussian_filter(widest(a), " + to_string(sigma) + ", mode=scipy_mode(" + python(border) +
                "))",
            {grid}, 2e-6, device_if(grid.rank() == 3 && sigma > 1 && border == Border::Cyclic));
      }
    }
  }
}

void add_banks(const FilterCases& add) {
  for (const Border border : all_borders) {
    const Rule rule{border};
    add("cross_correlate_bank" + rule.name(), {noise({5, 19}), other_noise({2, 3}, {3, 5})},
        BUILD(cross_correlate_bank(x[0], x[1], border)),
        rule.call("correlated", 2, "a, np.moveaxis(b.reshape(6, 3, 5), 0, -1)"),
        {rule.output({5, 19}, {3, 5}), {6}}, 1e-6, device_if(border == Border::Clamp));
  }
  add("cross_correlate_bank", {noise({9}), other_noise({}, {3})},
      BUILD(cross_correlate_bank(x[0], x[1], Border::Zero)), "np.correlate(widest(a), b, 'same')[:, None]",
      {{9}, {1}}, 1e-6);
}

/// `a` holds `batch` images, and `filters` has planes enough for either kind of operator.
void add_frames(const FilterCases& add, const Array& a, const Array& filters, int batch, const Rule& rule,
                Element element = Float32, bool is_on_device = false) {
  const std::int64_t pairs = a.tensor().count() * filters.tensor().count();
  const std::int64_t channels = a.tensor().count() / batch;
  const std::string name = " of " + to_string(batch) + rule.name();
  const double close = few_roundings(element);
  const auto add_one = [&](const std::string& operation, auto function, const std::string& reference,
                           const char* reversed, const FieldType& type) {
    add(operation + name, {a, filters},
        BUILD(function(x[0], x[1], rule.border, rule.filtering, batch, Location())),
        reference + "(" + meant(a.element()) + ", b, " + to_string(batch) + ", " + reversed + ", " +
            rule.arguments() + ")",
        type, close, device_if(is_on_device));
  };
  if (rule.accepts(a.grid(), filters.grid())) {
    const FieldType type{rule.output(a.grid(), filters.grid()), {pairs / channels}, element};
    add_one("project_frame", project_frame, "projected", "False", type);
    add_one("back_project_frame", back_project_frame, "projected", "True", type);
  }
  std::vector<std::int64_t> taps = filters.grid().extents();
  for (std::int64_t& side : taps) side *= rule.filtering.upsample_input;
  const Rule on_input{rule.border, {1, rule.filtering.downsample_output}};
  if (!on_input.accepts(a.grid(), taps)) return;
  const FieldType type{on_input.output(a.grid(), taps), pairs == 1 ? Shape{} : Shape{pairs / batch}, element};
  add_one("cross_correlate_filter_adjoint", cross_correlate_filter_adjoint, "filter_adjoint", "False", type);
  add_one("convolve_filter_adjoint", convolve_filter_adjoint, "filter_adjoint", "True", type);
}

void add_frame_choices(const FilterCases& add) {
  for (const Border border : all_borders) {
    for (const Filtering& filtering : {Filtering{}, {2, 1}, {1, 2}}) {
      add_frames(add, noise({7, 19}, {6}), other_noise({3, 3}, {12}), 2, {border, filtering}, Float32,
                 border == Border::Valid && filtering.upsample_input == 2);
    }
  }
  add_frames(add, noise({5, 19}, {2}), other_noise({3, 3}, {4}), 1, {Border::Zero}, Float32, true);
  add_frames(add, noise({5, 6}, {1}), other_noise({2, 3}, {1}), 1, {Border::Valid});
  add_frames(add, noise({9}, {3}), other_noise({3}, {3}), 3, {Border::Cyclic});
  add_frames(add, noise({3, 4, 5}, {2}), other_noise({1, 2, 3}, {2}), 1, {Border::Full});
  add_frames(add, noise({47, 48}, {2}), other_noise({46, 46}, {2}), 2, {Border::Valid});
  for (const Promotion& element : promotions) {
    add_frames(add, noise({4, 5}, {3}, element.given),
               other_noise({3, 3}, {6}, element.given == Color ? Float32 : element.given), 1, {Border::Zero},
               element.sum);
  }
}

const Family convolution([](std::vector<Case>& cases) {
  const FilterCases add(cases);
  for (const Method method : {Method::Automatic, Method::Fft}) {
    for (const Border border : all_borders) add_shapes(add, border, method);
    add_elements(add, method);
  }
  add_filter(add, noise({5, 19}), other_noise({3, 3}), {Border::Zero, {2, 1}}, {}, Float32, true);
  add_filter(add, noise({5, 41}), other_noise({3, 3}), {Border::Clamp, {1, 2}}, {}, Float32, true);
  add_filter(add, noise({3, 2, 19}), other_noise({3, 5, 3}), {Border::Cyclic}, {}, Float32, true);
  add_constant_filters(add);
  add_large_filters(add);
  add_separable(add);
  add_banks(add);
  add_frame_choices(add);
});

}  // namespace
}  // namespace pinion::testing
