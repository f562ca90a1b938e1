#include <cmath>
#include <limits>

#include "ops/support/regrouping.hpp"

namespace pinion {
namespace {

using namespace ops;

// Floats are added as integers, whose sum is the same in any order. Each term is scaled by the largest that
// goes to its position, and cut into digits.

constexpr int digit_bits = 23;
constexpr double infinity = std::numeric_limits<double>::infinity();

struct Format {
  explicit Format(Element element)
      : type(ir::scalar_of(element)),
        fraction_bits(element == Element::Float32 ? 23 : 20),
        bias(element == Element::Float32 ? 127 : 1023),
        digits(element == Element::Float32 ? 2 : 4) {}

  Term power_of_two(const Term& exponent) const {
    ir::Builder& builder = *exponent.builder;
    return {&builder, builder.apply(Op::FromHighBits, {((exponent + bias) << fraction_bits).value}, type)};
  }
  /// The upper bits of a term's size, which rise with it. NaN is the largest.
  Term size_of(const Term& x) const {
    return pick(unequal(x, x), INT32_MAX, x.apply(Op::HighBits) & INT32_MAX);
  }
  Term is_finite(const Term& size) const { return size < ((2 * bias + 1) << fraction_bits); }
  /// Terms of up to this size, over 2 to this power, are below 4.
  Term exponent_of(const Term& size) const {
    return least(greatest(size >> fraction_bits, 1), 2 * bias) - bias - 1;
  }

  Scalar type;
  int fraction_bits;  ///< In the upper word.
  int bias;
  int digits;
};

/// `targets` and the terms lie on one grid. A target outside [0, bins) drops its term.
Field scattered(const Call& call, Op combine, const FieldType& type, const Field& targets,
                const std::function<Term(Point&)>& term) {
  return call.reduce(type, {combine, ir::Order::Scatter, targets.grid()}, [&](Point& point) {
    return std::vector{point.element(targets, point.reduced), term(point)};
  });
}

/// A digit of `x`. Where some term is infinite, the first two count the infinities of each sign.
Term digit_of(const Format& format, const Term& x, const Term& largest, int number) {
  Term rest = x * format.power_of_two(-format.exponent_of(largest)) * std::ldexp(1, digit_bits - 2);
  for (int k = 0; k < number; ++k) rest = (rest - rest.apply(Op::Round)) * std::ldexp(1, digit_bits);
  return pick(format.is_finite(largest), rest.apply(Op::Round).as(Scalar::Int32),
              count_of(equal(x, number == 0 ? infinity : -infinity)));
}

Field float_sums(const Call& call, std::int64_t bins, const Field& targets, const Field& values) {
  const Format format(values.element());
  const Field largest = scattered(call, Op::Max, {{bins}, {}, Element::Int32}, targets, [&](Point& point) {
    return format.size_of(point.element(values, point.reduced));
  });
  std::vector<Field> sums;
  for (int number = 0; number < format.digits; ++number) {
    sums.push_back(scattered(call, Op::Add, {{bins}, {2}, Element::Int32}, targets, [&](Point& point) {
      const Value bin = point.to_index(point.element(targets, point.reduced).value, {0, bins - 1});
      return digit_of(format, point.element(values, point.reduced), point.element(largest, {bin}), number);
    }));
  }
  return call.compute({{bins}, {}, values.element()}, [&](Point& point) {
    const auto digit_sum = [&](int number) {
      const Term low = point.element(sums[number], {point.grid[0], point.index(0)});
      const Term high = point.element(sums[number], {point.grid[0], point.index(1)}) + count_of(low < 0);
      return high.as(format.type) * 0x1p32 + low.as(format.type);
    };
    Term total = digit_sum(format.digits - 1);
    for (int number = format.digits - 2; number >= 0; --number)
      total = digit_sum(number) + total * std::ldexp(1, -digit_bits);
    const Term size = point.element(largest, point.grid);
    const Term unbounded = pick(0 < digit_sum(0), point.number(infinity), 0) +
                           pick(0 < digit_sum(1), point.number(-infinity), 0);
    // In two factors, as the smallest exponent's own power of two is not a normal number.
    const Term bounded =
        total * std::ldexp(1, 1 - digit_bits) * format.power_of_two(format.exponent_of(size) + 1);
    return pick(format.is_finite(size), bounded, pick(equal(size, INT32_MAX), std::nan(""), unbounded));
  });
}

/// The sum of the `values` that go to each of `bins`. They are scalar fields of one grid.
Field sums_by_target(const Call& call, std::int64_t bins, Field targets, Field values) {
  if (targets.grid().rank() == 0) {
    targets = reshape(targets, {1});
    values = reshape(values, {1});
  }
  if (is_complex(values.element())) {
    return complex(float_sums(call, bins, targets, real_part(values)),
                   float_sums(call, bins, targets, imaginary_part(values)));
  }
  if (values.element() != Element::Int32) return float_sums(call, bins, targets, values);
  return scattered(call, Op::Add, {{bins}, {}, Element::Int32}, targets,
                   [&](Point& point) { return point.element(values, point.reduced); });
}

}  // namespace

Field scatter_add(const Field& x, const std::vector<Operand>& indices, const Operand& values, Location at) {
  std::vector<Operand> operands = {x, values};
  operands.insert(operands.end(), indices.begin(), indices.end());
  const Call call("scatter_add", operands, at);
  const FieldType type = x.type();
  call.expect(indices.size() == type.grid.rank(), "an index for each grid axis");
  call.expect(type.count() <= INT32_MAX, "fewer than 2^31 numbers to add to");
  Graph graph = ir::Access::owner(x);
  const Element element = arithmetic(common_element(std::span(call.operands()).first(2)));

  // Each tensor element of `x` is a plane of bins.
  const auto number = [&](const Operand& given) {
    return given.field ? *given.field : graph.full({{}, {}, given.kind}, given.number);
  };
  Field target = graph.full({{}, {}, Element::Int32});
  Field is_inside = graph.full({{}, {}, Element::Bool}, 1);
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const Field index = number(call.operands()[2 + axis]);
    call.expect(index.tensor().rank() == 0 && !is_complex(index.element()), "real scalar indices");
    const Field whole = cast(index, Element::Int32);
    is_inside = is_inside && whole >= 0 && whole < type.grid[axis] && !is_nan(index);
    target = target * type.grid[axis] + whole;
  }
  const Field plane = call.compute({{}, type.tensor, Element::Int32}, [&](Point& point) {
    return point.number_of(point.affine({{point.position(type.tensor, point.tensor), type.grid.count()}}, 0));
  });
  target = where(is_inside, target + plane, -1);

  const Operand& given = call.operands()[1];
  const Field terms = graph.full({target.grid(), type.tensor, working(element)}) +
                      (given.field ? Operand(converted(*given.field, working(element))) : given);
  call.expect(terms.tensor() == type.tensor, "values whose tensors broadcast to the field's");
  target = target + graph.full({terms.grid(), {}, Element::Int32});
  const Field sums =
      sums_by_target(call, type.count(), planes_as_grid(call, target), planes_as_grid(call, terms));
  const Field added =
      grid_as_planes(call, reshape(sums, concatenate(type.tensor, type.grid)), type.tensor.rank());
  return converted(converted(x, working(element)) + added, element);
}

Field histogram(const Field& x, Integer bins, const Operand& low, const Operand& high, Location at) {
  const Call call("histogram", {x, low, high}, at);
  call.expect_real();
  call.expect(bins.value >= 1 && bins.value <= 1 << 24, "1 to 2^24 bins", fmt::format("{} bins", bins.value));
  call.expect(x.type().count() <= INT32_MAX, "fewer than 2^31 numbers to count");
  const Operand& from = call.operands()[1];
  const Operand& to = call.operands()[2];
  for (const Operand& end : {from, to})
    call.expect(!end.field || end.field->type().axes().rank() == 0,
                "numbers or 0-D scalar fields as the ends");
  call.expect(from.field || to.field || (from.number < to.number && std::isfinite(to.number - from.number)),
              "finite ends with the low one first", fmt::format("[{}, {}]", from.number, to.number));

  const Field numbers = converted(planes_as_grid(call, x), real_valued(x.element()));
  const Field width = ir::Access::owner(x).full({{}, {}, numbers.element()}) + to - from;
  const Field bin = min(cast((numbers - from) * bins.value / width, Element::Int32), bins.value - 1);
  const Field ones = ir::Access::owner(x).full({numbers.grid(), {}, Element::Int32}, 1);
  return sums_by_target(call, bins.value, where(numbers >= from && numbers <= to, bin, -1), ones);
}

}  // namespace pinion
