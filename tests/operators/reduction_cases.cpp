#include <algorithm>
#include <cmath>

#include "filter_case_list.hpp"

namespace pinion::testing {
namespace {

using enum Element;
using std::to_string;

/// A shape, some of its axes, and the shape that is left without them.
struct Along {
  Shape grid;
  Shape tensor;
  Shape axes;
  Shape grid_left;
  Shape tensor_left;
  bool is_on_device = false;

  Axes chosen() const {
    Axes result;
    result.numbers = axes;
    return result;
  }
  FieldType result(Element element) const { return {grid_left, tensor_left, element}; }
  std::string name() const { return " along " + to_string(axes); }
  std::string call(const std::string& function, const std::string& input = "widest(a)") const {
    return function + "(" + input + ", " + python(axes) + ")";
  }
  std::string position(const std::string& function) const {
    return "flat_position(" + function + ", a, " + python(axes) + ")";
  }
};

const Along short_rows{{3, 19}, {}, {1}, {3}, {}, true};
const Along staged_rows{{3, 101}, {}, {1}, {3}, {}, true};
const Along tree_rows{{3, 601}, {}, {1}, {3}, {}, true};
const Along staged_columns{{70, 19}, {}, {0}, {19}, {}, true};
const Along whole_grid{{9, 21}, {2}, {0, 1}, {}, {2}, true};
const Along mixed_axes{{5, 4, 19}, {3}, {3, 0}, {4, 19}, {}, true};
const std::vector<Along> layouts = {
    short_rows,
    staged_rows,
    tree_rows,
    staged_columns,
    whole_grid,
    mixed_axes,
    {{2, 17}, {7, 6}, {2, 3}, {2, 17}, {}, true},
    {{}, {}, {}, {}, {}},
    {{3}, {2}, {}, {3}, {2}},
    {{1}, {}, {0}, {}, {}},
    {{1, 1, 1}, {1}, {1, 3}, {1, 1}, {}},
    {{}, {3}, {0}, {}, {}},
    {{}, {90}, {0}, {}, {}},
    {{}, {2, 700}, {1}, {}, {2}},
    {{}, {90, 2}, {0}, {}, {2}},
    {{600, 1}, {}, {0}, {1}, {}},
    {{100, 1}, {}, {0, 1}, {}, {}},
    {{2, 40, 3}, {}, {1, 2}, {2}, {}},
    {{2, 33, 17}, {}, {1, 2}, {2}, {}},
    {{7, 3, 13}, {2}, {0, 2}, {3}, {2}},
    {{1, 90, 2}, {}, {0, 1}, {2}, {}},
    {{4, 5, 6}, {2, 3}, {0, 1, 2, 3, 4}, {}, {}},
    {{2, 3}, {2, 1, 2, 1, 3}, {1, 4}, {2}, {2, 1, 1, 3}},
    {{85}, {40}, {0}, {}, {40}},
};

void add_layout(const FilterCases& add, const Along& along) {
  const Array values = random_array({along.grid, along.tensor}, 1, -0.5, 1);
  const Array tied = ties(along.grid, along.tensor);
  const Axes axes = along.chosen();
  const std::string name = along.name();
  const FieldType real = along.result(Float32);
  const FieldType whole = along.result(Int32);
  const Device device = device_if(along.is_on_device);
  add("sum" + name, {values}, BUILD(sum(x[0], axes)), along.call("np.sum"), real, 1e-6, device);
  add("amin" + name, {values}, BUILD(amin(x[0], axes)), along.call("np.amin"), real);
  add("amax" + name, {values}, BUILD(amax(x[0], axes)), along.call("np.amax"), real);
  add("mean" + name, {values}, BUILD(mean(x[0], axes)), along.call("np.mean"), real, 1e-6);
  add("variance" + name, {values}, BUILD(variance(x[0], axes)), along.call("np.var"), real, 1e-6);
  // Bisection builds many kernels, so a device leaves it out for fields of tensors.
  add("median" + name, {values}, BUILD(median(x[0], axes)), along.call("np.median"), real, 0,
      device_if(along.is_on_device && along.tensor.rank() == 0));
  add("median of ties" + name, {tied}, BUILD(median(x[0], axes)), along.call("np.median"), real);
  add("argmin" + name, {values}, BUILD(argmin(x[0], axes)), along.position("np.argmin"), whole);
  add("argmax of ties" + name, {tied}, BUILD(argmax(x[0], axes)), along.position("np.argmax"), whole, 0,
      device);
}

void add_special_values(const FilterCases& add, const Along& along, double special) {
  const std::size_t count = along.grid.count() * along.tensor.count();
  const Array a = planted(noise(along.grid, along.tensor), special, {count / 2, count / 2 + 2, count - 1});
  const Axes axes = along.chosen();
  const std::string name = " with " + to_string(special) + along.name();
  const FieldType real = along.result(Float32);
  const FieldType whole = along.result(Int32);
  const Device device = device_if(std::isnan(special));
  add("sum" + name, {a}, BUILD(sum(x[0], axes)), along.call("np.sum"), real, 2e-6);
  add("amin" + name, {a}, BUILD(amin(x[0], axes)), along.call("np.amin"), real, 0, device);
  add("amax" + name, {a}, BUILD(amax(x[0], axes)), along.call("np.amax"), real);
  add("variance" + name, {a}, BUILD(variance(x[0], axes)), along.call("np.var"), real, 1e-6);
  add("median" + name, {a}, BUILD(median(x[0], axes)), along.call("np.median"), real, 0,
      device_if(std::isnan(special) && along.grid == whole_grid.grid));
  add("argmin" + name, {a}, BUILD(argmin(x[0], axes)), along.position("np.argmin"), whole);
  add("argmax" + name, {a}, BUILD(argmax(x[0], axes)), along.position("np.argmax"), whole);

  const Array all = repeated(special, along.grid, along.tensor);
  add("argmax of all" + name, {all}, BUILD(argmax(x[0], axes)), along.position("np.argmax"), whole);
  add("median of all" + name, {all}, BUILD(median(x[0], axes)), along.call("np.median"), real);
}

void add_element(const FilterCases& add, const Along& along, const Promotion& element) {
  const Array a = noise(along.grid, along.tensor, element.given);
  const Axes axes = along.chosen();
  const std::string name = along.name();
  const std::string input = meant(element.given);
  const FieldType fraction = along.result(element.fraction);
  const double close = few_roundings(element.fraction);
  const bool is_on_device = along.grid == whole_grid.grid;
  add("sum" + name, {a}, BUILD(sum(x[0], axes)), along.call("np.sum", input), along.result(element.sum),
      few_roundings(element.sum), device_if(is_on_device));
  add("mean" + name, {a}, BUILD(mean(x[0], axes)), along.call("np.mean", input), fraction, close);
  add("variance" + name, {a}, BUILD(variance(x[0], axes)), along.call("np.var", input),
      along.result(close < 1e-9 ? Float64 : Float32), close);
  if (is_complex(element.given)) return;
  add("amin" + name, {a}, BUILD(amin(x[0], axes)), along.call("np.amin", "a"), along.result(element.given));
  add("amax" + name, {a}, BUILD(amax(x[0], axes)), along.call("np.amax", "a"), along.result(element.given), 0,
      device_if(is_on_device && element.given == UInt8));
  add("median" + name, {a}, BUILD(median(x[0], axes)), along.call("np.median", input), fraction,
      element.given == Color ? 1e-7 : 0);
  add("argmin" + name, {a}, BUILD(argmin(x[0], axes)), along.position("np.argmin"), along.result(Int32), 0,
      device_if(is_on_device && element.given == Int32));
}

void add_defaults(const FilterCases& add) {
  const Array a = random_array({{3, 5}, {2}}, 1, 0, 1);
  add("sum of all", {a}, BUILD(sum(x[0])), "widest(a).sum()", {}, 1e-6);
  add("amin of all", {a}, BUILD(amin(x[0])), "a.min()", {});
  add("amax of the last axis", {a}, BUILD(amax(x[0], -1)), "a.max(-1)", {{3, 5}});
  add("mean from the end", {a}, BUILD(mean(x[0], {-3, -1})), "widest(a).mean((0, 2))", {{5}}, 1e-6);
  add("median of all", {a}, BUILD(median(x[0])), "np.median(widest(a))", {});
  add("argmax of all", {a}, BUILD(argmax(x[0])), "a.argmax()", {{}, {}, Int32});
  add("variance of a sample", {a}, BUILD(variance(x[0], 1, 1)), "widest(a).var(1, ddof=1)", {{3}, {2}}, 1e-6,
      Device::SameBits);
  add("variance far from 0", {random_array({{999}}, 1, 1e4, 1e4 + 10)}, BUILD(variance(x[0])),
      "widest(a).var()", {}, 1e-5);
  add("variance of one product", {noise({5, 1})}, BUILD(variance(x[0] * 0.3, 1)), "np.zeros(5)", {{5}});
  const Array white = numbers({}, {}, {255}, UInt8);
  constexpr int most_bytes = INT32_MAX / 255;
  add("sum of too many bytes for int32", {white}, BUILD(sum(replicate(x[0], {most_bytes + 1}))),
      "255.0 * " + to_string(most_bytes + 1), {}, 1e-6);
  add("sum that wraps round", {numbers({2}, {}, {INT32_MAX, 2}, Int32)}, BUILD(sum(x[0])),
      "a.sum(dtype=np.int32)", {{}, {}, Int32});
}

void add_grid_reductions(const FilterCases& add, const Shape& grid, const Shape& tensor, Device device) {
  const Array a = random_array({grid, tensor}, 1, -0.2, 1);
  const Array tied = ties(grid, tensor);
  const std::string rank = to_string(grid.rank());
  const std::string over_grid = "(widest(a), tuple(range(" + rank + ")))";
  const std::string over_tensor = "(widest(a), tuple(range(" + rank + ", a.ndim)))";
  add("field_reduce_sum", {a}, BUILD(field_reduce_sum(x[0])), "np.sum" + over_grid, {{}, tensor}, 1e-6);
  add("field_reduce_min", {a}, BUILD(field_reduce_min(x[0])), "np.amin" + over_grid, {{}, tensor});
  add("field_reduce_max", {a}, BUILD(field_reduce_max(x[0])), "np.amax" + over_grid, {{}, tensor}, 0, device);
  add("field_reduce_median", {a}, BUILD(field_reduce_median(x[0])), "np.median" + over_grid, {{}, tensor});
  add("reduce_sum", {a}, BUILD(reduce_sum(x[0])), "np.sum" + over_tensor, {grid}, 1e-6, device);
  add("reduce_min", {a}, BUILD(reduce_min(x[0])), "np.amin" + over_tensor, {grid});
  add("reduce_max", {a}, BUILD(reduce_max(x[0])), "np.amax" + over_tensor, {grid});
  add("normalize_l1", {a}, BUILD(normalize_l1(x[0])), "(lambda a, x: x / np.sum" + over_grid + ")(abs(a), a)",
      a.type(), 1e-6);
  add("normalize_l2", {a}, BUILD(normalize_l2(x[0])),
      "(lambda a, x: x / np.sum" + over_grid + " ** 0.5)(widest(a) ** 2, a)", a.type(), 1e-6, device);
  add("winner_take_all", {tied}, BUILD(winner_take_all(x[0])), "winners(a, " + rank + ")", a.type(), 0,
      device);
  if (grid.rank() == 0) return;
  add("max_position", {tied}, BUILD(max_position(x[0])), "winner_coordinates(a, " + rank + ")",
      {{}, concatenate(tensor, {grid.rank()})}, 0, device);
}

void add_grid_element(const FilterCases& add, const Promotion& element) {
  const Array a = noise({4, 19}, {3}, element.given);
  const std::string input = meant(element.given);
  const FieldType fraction{{4, 19}, {3}, element.fraction};
  const double close = few_roundings(element.fraction);
  add("normalize_l1", {a}, BUILD(normalize_l1(x[0])), input + " / abs(" + input + ").sum((0, 1))", fraction,
      close);
  add("normalize_l2", {a}, BUILD(normalize_l2(x[0])), input + " / np.linalg.norm(" + input + ", axis=(0, 1))",
      fraction, close);
  if (is_complex(element.given)) return;
  add("winner_take_all", {a}, BUILD(winner_take_all(x[0])), as_stored("winners(a, 2)", element.given),
      a.type());
  add("max_position", {a}, BUILD(max_position(x[0])), "winner_coordinates(a, 2)",
      {{}, {3, 2}, element.fraction});
}

void add_winners_with_nan(const FilterCases& add) {
  const Array spoilt = planted(noise({4, 19}), undefined, {30, 60});
  add("winner_take_all with NaN", {spoilt}, BUILD(winner_take_all(x[0])), "winners(a, 2)", {{4, 19}});
  add("max_position with NaN", {spoilt}, BUILD(max_position(x[0])), "[1, 11]", {{}, {2}});
}

void add_blocks(const FilterCases& add) {
  for (const auto& [length, block] : {std::pair(6, 3), {6, 1}, {6, 6}, {1, 1}, {120, 4}, {120, 40}}) {
    const int factor = block;
    const Array a = noise({2, 17}, {length});
    const FieldType type{{2, 17}, length == factor ? Shape{} : Shape{length / factor}};
    const std::string name = " of " + to_string(factor);
    const std::string runs = "widest(a).reshape(*" + python(type.axes()) + ", -1)";
    add("block_reduce_sum" + name, {a}, BUILD(block_reduce_sum(x[0], factor)), runs + ".sum(-1)", type, 1e-6,
        device_if(factor == 3 || factor == 40));
    add("block_reduce_min" + name, {a}, BUILD(block_reduce_min(x[0], factor)), runs + ".min(-1)", type);
    add("block_reduce_max" + name, {a}, BUILD(block_reduce_max(x[0], factor)), runs + ".max(-1)", type, 0,
        device_if(factor == 4));
  }
  add("block_reduce_sum", {noise({}, {6}, Complex64)}, BUILD(block_reduce_sum(x[0], 2)),
      "a.reshape(3, 2).sum(1)", {{}, {3}, Complex64});
}

void add_medians(const FilterCases& add) {
  // Each count has a sorting network of its own.
  for (int count = 1; count <= 83; ++count)
    add("median of columns", {noise({count, 24})}, BUILD(median(x[0], 0)), "np.median(widest(a), 0)", {{24}});
  for (const int count : {10, 200, 201}) {
    for (const double sign : {1, -1}) {
      std::vector<double> close = random_array({{count}, {}, Int32}, 1, -40, 40).to_vector<double>();
      for (double& value : close) value = sign * (1.5 + std::ldexp(value, value > 20 ? -26 : -52));
      add("median of neighbours near " + to_string(1.5 * sign), {Array({count}, close)}, BUILD(median(x[0])),
          "np.median(a)", {{}, {}, Float64}, 0, device_if(count == 200 && sign < 0));
    }
    add("median of huge numbers", {random_array({{count}}, 1, 2e38, 3e38)}, BUILD(median(x[0])),
        "np.median(widest(a))", {});
    add("median of all of int32", {random_array({{count}, {}, Int32}, 1, INT32_MIN, INT32_MAX)},
        BUILD(median(x[0])), "np.median(a)", {}, 1e-6);
    std::vector<double> halves(count, infinite);
    std::fill_n(halves.begin(), count / 2, -1);
    add("median beside infinity", {numbers({count}, {}, halves)}, BUILD(median(x[0])), "np.median(a)", {});
  }
}

void add_cumsums(const FilterCases& add) {
  const std::vector<Along> lines = {
      {{3, 37}, {}, {1}, {}, {}, true},
      {{37, 19}, {2}, {0}, {}, {}, true},
      {{2, 17}, {3, 4}, {3}, {}, {}, true},
      {{2, 17}, {41}, {-1}, {}, {}, true},
      {{20001}, {}, {0}, {}, {}, true},
      {{17000, 2}, {}, {0}, {}, {}, true},
      {{1}, {}, {0}},
      {{2, 1, 3}, {}, {1}},
      {{3, 18, 2}, {}, {1}},
      {{}, {4, 2}, {0}},
      {{2}, {17000}, {1}},
      {{}, {17000}, {0}},
  };
  for (const Along& line : lines) {
    const int axis = static_cast<int>(line.axes[0]);
    const std::string name = "cumsum" + line.name();
    const Array a = random_array({line.grid, line.tensor}, 1, 0, 1);
    const auto reference = [&](Element of) {
      return "np.cumsum(" + meant(of) + ", " + to_string(axis) + ")";
    };
    add(name, {a}, BUILD(cumsum(x[0], axis)), reference(Float32), a.type(), 1e-6,
        device_if(line.is_on_device));
    if (!line.is_on_device) continue;
    for (const Promotion& element : promotions) {
      add(name, {noise(line.grid, line.tensor, element.given)}, BUILD(cumsum(x[0], axis)),
          reference(element.given), {line.grid, line.tensor, element.sum}, few_roundings(element.sum),
          device_if(line.grid == Shape{3, 37} && (element.given == UInt8 || element.given == Complex128)));
    }
    for (const double special : {undefined, infinite}) {
      add(name + " with " + to_string(special), {planted(a, special, {40})}, BUILD(cumsum(x[0], axis)),
          reference(Float32), a.type(), 1e-6);
    }
  }
}

/// A constant is the hard input, since its roundings all lean one way.
void add_long_sums(const FilterCases& add, double term) {
  const std::string name = " of many " + to_string(term);
  const std::vector<Along> sums = {{{500, 401}, {}, {0, 1}, {}, {}},
                                   {{131'000, 2}, {}, {0}, {2}, {}},
                                   {{2, 100'003}, {}, {1}, {2}, {}},
                                   {{2, 32, 32}, {32}, {1, 3}, {2, 32}, {}},
                                   {{1}, {131'000}, {1}, {1}, {}}};
  for (const Along& along : sums) {
    add("sum" + name, {repeated(term, along.grid, along.tensor)}, BUILD(sum(x[0], along.chosen())),
        along.call("np.sum"), along.result(Float32), 1e-6);
  }
  // Each running sum is divided by its count, so that the early ones are held to the same relative error.
  for (const int length : {16'000, 200'000}) {
    std::vector<double> counts(length);
    for (int k = 0; k < length; ++k) counts[k] = k + 1;
    add("cumsum" + name, {repeated(term, {length}), Array({length}, counts)}, BUILD(cumsum(x[0], 0) / x[1]),
        "a", {{length}, {}, Float64}, 1e-6);
  }
}

const Family reductions([](std::vector<Case>& cases) {
  const FilterCases add(cases);
  for (const Along& along : layouts) add_layout(add, along);
  for (const Along& along : {short_rows, staged_rows, tree_rows, staged_columns, whole_grid, mixed_axes}) {
    for (const double special : {undefined, infinite, -infinite}) add_special_values(add, along, special);
    for (const Promotion& element : promotions) add_element(add, along, element);
  }
  add_defaults(add);
  add_grid_reductions(add, {3, 5, 19}, {3}, Device::SameBits);
  for (const Shape& grid : {Shape{}, {1}, {37}, {1, 1}, {6, 17}}) {
    for (const Shape& tensor : {Shape{}, {1}, {2, 3}, {35}})
      add_grid_reductions(add, grid, tensor, Device::None);
  }
  for (const Promotion& element : promotions) add_grid_element(add, element);
  add_winners_with_nan(add);
  add_blocks(add);
  add_medians(add);
  add_cumsums(add);
  // The last two are among the constants that round worst.
  for (const double term : {0.1, 1.82960331, 1.91396201}) add_long_sums(add, term);
});

}  // namespace
}  // namespace pinion::testing
