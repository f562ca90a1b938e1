#include "operators.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pinion::bench {
namespace {

using Cases = std::vector<OperatorCase>;
using In = const Field&;
using Host = const Image&;

double sum_over(std::int64_t count, const std::function<double(std::int64_t)>& term) {
  double total = 0;
  for (std::int64_t k = 0; k < count; ++k) total += term(k);
  return total;
}

double sum_over(Host a, const std::function<double(double)>& term) {
  return sum_over(a.array.type().count(), [&](std::int64_t k) { return term(a.array.at(k)); });
}

double mean_of(Host a) { return sum_over(a, std::identity()) / static_cast<double>(a.array.type().count()); }

double middle_of(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  const auto upper = values.begin() + std::ssize(values) / 2;
  return values.size() % 2 == 1 ? *upper : (*upper + *std::max_element(values.begin(), upper)) / 2;
}

std::vector<double> window(Host a, At at, int radius) {
  std::vector<double> values;
  for (int down = -radius; down <= radius; ++down) {
    for (int along = -radius; along <= radius; ++along) values.push_back(a(at.row + down, at.column + along));
  }
  return values;
}

double between(Host a, double row, double column) {
  const auto top = static_cast<std::int64_t>(std::floor(row));
  const auto left = static_cast<std::int64_t>(std::floor(column));
  const auto along = [&](std::int64_t r) { return std::lerp(a(r, left), a(r, left + 1), column - left); };
  return std::lerp(along(top), along(top + 1), row - top);
}

/// A square filter that is no outer product.
Array ridged(int side) {
  std::vector<float> taps(static_cast<std::size_t>(side) * side);
  for (std::size_t k = 0; k < taps.size(); ++k) taps[k] = static_cast<float>(k * k % 7) / taps.size();
  return {{side, side}, taps};
}

OperatorCase correlation(int side, double reads, int shrink) {
  const auto expected = [side](Host a, Host, At at) {
    const std::vector<double> values = window(a, at, side / 2);
    const Array filter = ridged(side);
    return sum_over(std::ssize(values), [&](std::int64_t k) { return filter.at(k) * values[k]; });
  };
  return {.family = "convolution",
          .name = "cross_correlate " + std::to_string(side) + "x" + std::to_string(side),
          .build = [side](In a, In) { return cross_correlate(a, ridged(side), Border::Clamp); },
          .expected = expected,
          .reads = reads,
          .shrink = shrink};
}

void add_pointwise(Cases& cases) {
  const auto same = [](Host a, Host, At p) { return a(p.row, p.column); };
  cases.push_back({"pointwise", "copy", [](In a, In) { return copy(a); }, same});
  const auto blend = [](Host a, Host b, At p) { return a(p.row, p.column) / 2 + b(p.row, p.column) / 2; };
  for (const Element element : {Element::Float32, Element::Float64, Element::Float16}) {
    cases.push_back({"pointwise",
                     "blend " + to_string(element),
                     [](In a, In b) { return cast(a / 2 + b / 2, a.element()); },
                     blend,
                     2,
                     element,
                     {},
                     1,
                     1e-3});
  }
  for (const Element element : {Element::Int32, Element::UInt8}) {
    cases.push_back({"pointwise", "max " + to_string(element), [](In a, In b) { return max(a, b); },
                     [](Host a, Host b, At p) { return std::max(a(p.row, p.column), b(p.row, p.column)); }, 2,
                     element});
  }
  cases.push_back({"pointwise", "exp", [](In a, In) { return exp(a); },
                   [](Host a, Host, At p) { return std::exp(a(p.row, p.column)); }});
  cases.push_back({"pointwise", "complex product", [](In a, In b) { return a * b; },
                   [](Host a, Host b, At p) {
                     const auto z = [&](Host x) {
                       return std::complex(x(p.row, p.column, 0), x(p.row, p.column, 1));
                     };
                     return p.element == 0 ? (z(a) * z(b)).real() : (z(a) * z(b)).imag();
                   },
                   2, Element::Complex64});
  cases.push_back({"pointwise",
                   "luminance",
                   [](In a, In) { return luminance(a); },
                   [](Host a, Host, At p) {
                     return 0.299 * a(p.row, p.column, 0) + 0.587 * a(p.row, p.column, 1) +
                            0.114 * a(p.row, p.column, 2);
                   },
                   1,
                   Element::Color,
                   {3}});
}

void add_shapes(Cases& cases) {
  const auto add = [&](const char* name, auto build, auto expected, double reads = 1) {
    cases.push_back({"shape", name, build, expected, reads});
  };
  add(
      "slice", [](In a, In) { return slice(a, {{1, -1}, {1, -1}}); },
      [](Host a, Host, At p) { return a(p.row + 1, p.column + 1); });
  add(
      "pad", [](In a, In) { return pad(a, {3, 3}, {3, 3}, Border::Clamp); },
      [](Host a, Host, At p) { return a(p.row - 3, p.column - 3); });
  add(
      "flip", [](In a, In) { return flip(a); },
      [](Host a, Host, At p) { return a(a.rows() - 1 - p.row, a.columns() - 1 - p.column); });
  add(
      "transpose", [](In a, In) { return transpose(a); },
      [](Host a, Host, At p) { return a(p.column, p.row); });
  add(
      "concat", [](In a, In b) { return concat({a, b}, 1); },
      [](Host a, Host b, At p) {
        return p.column < a.columns() ? a(p.row, p.column) : b(p.row, p.column - a.columns());
      },
      2);
  add(
      "reshape", [](In a, In) { return reshape(a, {a.grid().count()}); },
      [](Host a, Host, At p) { return a.array.at(p.row); });
  add(
      "assign", [](In a, In) { return assign(a, {{0, 1}}, 2); },
      [](Host a, Host, At p) { return p.row == 0 ? 2 : a(p.row, p.column); });
  add(
      "gather rows", [](In a, In b) { return gather(a, {slice(b, 0) * a.grid()[0]}); },
      [](Host a, Host b, At p) { return a(static_cast<std::int64_t>(b(0, p.row) * a.rows()), p.column); });
  add(
      "histogram", [](In a, In) { return histogram(a, 256, 0, 1); },
      [](Host a, Host, At p) {
        return sum_over(a, [&](double x) { return static_cast<int>(x * 256) == p.row; });
      },
      0);
  add(
      "scatter_add", [](In a, In b) { return scatter_add(slice(a, 0), {b * a.grid()[1]}, a); },
      [](Host a, Host b, At p) {
        return a(0, p.row) + sum_over(a.array.type().count(), [&](std::int64_t k) {
                 return static_cast<int>(b.array.at(k) * a.columns()) == p.row ? a.array.at(k) : 0;
               });
      },
      0);
}

void add_resampling(Cases& cases) {
  cases.push_back({"resampling", "shift", [](In a, In) { return shift(a, {3, 5}, Border::Clamp); },
                   [](Host a, Host, At p) { return a(p.row - 3, p.column - 5); }});
  cases.push_back({"resampling", "downsample", [](In a, In) { return downsample(a); },
                   [](Host a, Host, At p) { return a(2 * p.row, 2 * p.column); }, 0.5});
  cases.push_back(
      {"resampling",
       "upsample",
       [](In a, In) { return upsample(a); },
       [](Host a, Host, At p) { return (p.row | p.column) % 2 == 0 ? a(p.row / 2, p.column / 2) : 0; },
       1,
       Element::Float32,
       {},
       2});
  cases.push_back({"resampling",
                   "resize by 2",
                   [](In a, In) { return resize(a, {2 * a.grid()[0], 2 * a.grid()[1]}); },
                   [](Host a, Host, At p) { return between(a, p.row / 2.0 - 0.25, p.column / 2.0 - 0.25); },
                   1,
                   Element::Float32,
                   {},
                   2});
  cases.push_back({"resampling", "warp", [](In a, In b) { return warp(a, vector_field({b, -b})); },
                   [](Host a, Host b, At p) {
                     return between(a, p.row - b(p.row, p.column), p.column + b(p.row, p.column));
                   },
                   2});
}

void add_reductions(Cases& cases) {
  const auto add = [&](const char* name, auto build, auto expected, double reads = 1) {
    cases.push_back({"reduction", name, build, expected, reads});
  };
  const auto along_row = [](Host a, std::int64_t row, std::int64_t count) {
    return sum_over(count, [&](std::int64_t k) { return a(row, k); });
  };
  const auto down_column = [](Host a, std::int64_t column, std::int64_t count) {
    return sum_over(count, [&](std::int64_t k) { return a(k, column); });
  };
  add("mean", [](In a, In) { return mean(a); }, [](Host a, Host, At) { return mean_of(a); });
  add(
      "sum along rows", [](In a, In) { return sum(a, 1); },
      [=](Host a, Host, At p) { return along_row(a, p.row, a.columns()); });
  add(
      "sum down columns", [](In a, In) { return sum(a, 0); },
      [=](Host a, Host, At p) { return down_column(a, p.row, a.rows()); });
  add(
      "variance, 2 passes", [](In a, In) { return variance(a); },
      [](Host a, Host, At) {
        return sum_over(a, [centre = mean_of(a)](double x) { return (x - centre) * (x - centre); }) /
               a.rows() / a.columns();
      },
      2);
  add(
      "argmax", [](In a, In) { return argmax(a); },
      [](Host a, Host, At) {
        const std::vector<float> values = a.array.to_vector<float>();
        return std::ranges::max_element(values) - values.begin();
      });
  add(
      "cumsum along rows", [](In a, In) { return cumsum(a, 1); },
      [=](Host a, Host, At p) { return along_row(a, p.row, p.column + 1); });
  add(
      "cumsum down columns", [](In a, In) { return cumsum(a, 0); },
      [=](Host a, Host, At p) { return down_column(a, p.column, p.row + 1); });
  add(
      "field_reduce_median", [](In a, In) { return field_reduce_median(a); },
      [](Host a, Host, At) { return middle_of(a.array.to_vector<double>()); }, 0);
  cases.push_back(
      {"reduction",
       "reduce_sum of 8",
       [](In a, In) { return reduce_sum(a); },
       [](Host a, Host, At p) { return sum_over(8, [&](std::int64_t k) { return a(p.row, p.column, k); }); },
       1,
       Element::Float32,
       {8},
       2});
}

void add_linear_algebra(Cases& cases) {
  cases.push_back({"algebra",
                   "transform 3x3",
                   [](In a, In b) { return transform(a, b); },
                   [](Host a, Host b, At p) {
                     return sum_over(3, [&](std::int64_t k) {
                       return a(p.row, p.column, p.element / 3 * 3 + k) *
                              b(p.row, p.column, 3 * k + p.element % 3);
                     });
                   },
                   2,
                   Element::Float32,
                   {3, 3},
                   4});
  const auto inverse = [](In a, In) {
    return invert_matrices(a + Array({}, {2, 2}, std::vector<float>{3, 0, 0, 3}));
  };
  cases.push_back({"algebra",
                   "invert_matrices 2x2",
                   inverse,
                   [](Host a, Host, At p) {
                     const auto entry = [&](std::int64_t k) {
                       return a(p.row, p.column, k) + (k % 3 == 0 ? 3 : 0);
                     };
                     return (p.element % 3 == 0 ? entry(3 - p.element) : -entry(p.element)) /
                            (entry(0) * entry(3) - entry(1) * entry(2));
                   },
                   1,
                   Element::Float32,
                   {2, 2},
                   2});
  cases.push_back({"algebra", "matmul by a vector", [](In a, In b) { return matmul(a, slice(b, 0)); },
                   [](Host a, Host b, At p) {
                     return sum_over(a.columns(), [&](std::int64_t k) { return a(p.row, k) * b(0, k); });
                   }});
  cases.push_back({"algebra",
                   "matmul",
                   [](In a, In b) { return matmul(a, b); },
                   [](Host a, Host b, At p) {
                     return sum_over(a.columns(),
                                     [&](std::int64_t k) { return a(p.row, k) * b(k, p.column); });
                   },
                   0,
                   Element::Float32,
                   {},
                   4});
}

void add_transforms(Cases& cases) {
  const auto wave_sum = [](Host a, const std::function<double(std::int64_t, std::int64_t)>& wave) {
    return sum_over(a.array.type().count(),
                    [&](std::int64_t k) { return a.array.at(k) * wave(k / a.columns(), k % a.columns()); });
  };
  const auto fourier = [=](Host a, Host, At p) {
    return wave_sum(a, [&](std::int64_t row, std::int64_t column) {
      const double turns = static_cast<double>((row * p.row + column * p.column) % a.rows()) / a.rows();
      return std::cos(2 * std::numbers::pi * (turns + 0.25 * p.element));
    });
  };
  const auto cosines = [=](Host a, Host, At p) {
    const auto basis = [n = a.rows()](std::int64_t at, std::int64_t k) {
      return std::sqrt((k == 0 ? 1.0 : 2.0) / n) * std::cos(std::numbers::pi * (2 * at + 1) * k / (2.0 * n));
    };
    return wave_sum(a, [&](std::int64_t row, std::int64_t column) {
      return basis(row, p.row) * basis(column, p.column);
    });
  };
  cases.push_back(
      {"spectral", "fft", [](In a, In) { return fft(a); }, fourier, 0, Element::Float32, {}, 4, 1e-2});
  cases.push_back(
      {"spectral", "rfft", [](In a, In) { return rfft(a); }, fourier, 0, Element::Float32, {}, 4, 1e-2});
  cases.push_back(
      {"spectral", "dct", [](In a, In) { return dct(a); }, cosines, 0, Element::Float32, {}, 4, 1e-3});
}

void add_filters(Cases& cases) {
  cases.insert(cases.end(),
               {correlation(3, 1, 1), correlation(11, 0, 4), correlation(19, 0, 4), correlation(31, 0, 4)});
  const auto weighted = [](Host a, At p, int radius, const std::function<double(int, int, double)>& weight) {
    double total = 0;
    double weights = 0;
    for (int k = 0, side = 2 * radius + 1; const double value : window(a, p, radius)) {
      const double own = weight(k / side - radius, k % side - radius, value);
      total += own * value;
      weights += own;
      ++k;
    }
    return total / weights;
  };
  cases.push_back({"convolution", "gaussian_blur 2", [](In a, In) { return gaussian_blur(a, 2); },
                   [=](Host a, Host, At p) {
                     return weighted(a, p, 8,
                                     [](int y, int x, double) { return std::exp(-(y * y + x * x) / 8.0); });
                   },
                   0});
  const auto ones = [](int side) {
    return Array({side, side}, std::vector<float>(static_cast<std::size_t>(side) * side, 1));
  };
  cases.push_back({"filters", "central_gradient", [](In a, In) { return central_gradient(a); },
                   [](Host a, Host, At p) {
                     return (a(p.row + 1 - p.element, p.column + p.element) -
                             a(p.row - 1 + p.element, p.column - p.element)) /
                            2;
                   }});
  cases.push_back({"filters", "local_max 3x3", [=](In a, In) { return local_max(a, ones(3)); },
                   [](Host a, Host, At p) { return std::ranges::max(window(a, p, 1)); }});
  cases.push_back({"filters", "median_filter 3x3", [](In a, In) { return median_filter(a); },
                   [](Host a, Host, At p) { return middle_of(window(a, p, 1)); }, 0});
  cases.push_back({"filters",
                   "bilateral_filter 5x5",
                   [=](In a, In) { return bilateral_filter(a, ones(5), 0.5); },
                   [=](Host a, Host, At p) {
                     return weighted(a, p, 2, [&](int, int, double x) {
                       return std::exp(-4 * std::pow(x - a(p.row, p.column), 2));
                     });
                   },
                   0,
                   Element::Float32,
                   {},
                   4});
  cases.push_back({"filters",
                   "domain_filter_rows",
                   [](In a, In) { return domain_filter_rows(a, domain_transform_rows(a, 0, 1), 8); },
                   [](Host a, Host, At p) {
                     const std::int64_t first = std::max<std::int64_t>(p.column - 8, 0);
                     const std::int64_t count = std::min(p.column + 9, a.columns()) - first;
                     return sum_over(count, [&](std::int64_t k) { return a(p.row, first + k); }) / count;
                   },
                   0,
                   Element::Float32,
                   {},
                   4});
  // A sample of noise cannot be told from a formula, so the variance of the whole field stands for it.
  cases.push_back({"noise",
                   "mean square of random",
                   [](In a, In) { return mean(sq(random(a, 24))); },
                   [](Host, Host, At) { return 1.0 / 3; },
                   0,
                   Element::Float32,
                   {},
                   1,
                   1e-3});
}

}  // namespace

double Image::operator()(std::int64_t row, std::int64_t column, std::int64_t element) const {
  const std::int64_t point = std::clamp<std::int64_t>(row, 0, rows() - 1) * columns() +
                             std::clamp<std::int64_t>(column, 0, columns() - 1);
  return array.at(point * array.tensor().count() + element);
}

std::vector<OperatorCase> operator_cases() {
  Cases cases;
  for (const auto add : {add_pointwise, add_shapes, add_resampling, add_reductions, add_linear_algebra,
                         add_transforms, add_filters})
    add(cases);
  return cases;
}

}  // namespace pinion::bench
