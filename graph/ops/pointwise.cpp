#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "ops/support/call.hpp"

namespace pinion {
namespace {

using namespace ops;
using Formula = std::function<Term(Point&, const std::vector<Term>&)>;
/// The result's element, from the operands' common one.
using Rule = Element (*)(Element);

constexpr double infinity = std::numeric_limits<double>::infinity();

Element kept(Element element) { return element; }

/// Real fields beside complex ones stand for both parts.
Field evaluate(const Call& call, const std::vector<Operand>& operands, Element element,
               const Formula& formula) {
  FieldType type = call.common_type();
  type.element = element;
  for (const Operand& x : operands) {
    call.expect(!is_integer(element) || (x.number >= INT32_MIN && x.number <= INT32_MAX),
                "a number that int32 holds", fmt::format("{}", x.number));
  }
  return call.compute(type, [&](Point& point) {
    std::vector<Term> terms;
    for (const Operand& x : operands) terms.push_back(point.read(x));
    return formula(point, terms);
  });
}

Term applied(Point& point, Op op, const std::vector<Term>& x) {
  Values values(x.size());
  std::ranges::transform(x, values.begin(), &Term::value);
  return point.term(point.apply(op, values));
}

Formula primitive(Op op) {
  return [op](Point& point, const std::vector<Term>& x) { return applied(point, op, x); };
}

Field real_formula(std::string_view name, const std::vector<Operand>& operands, Rule rule,
                   const Formula& formula) {
  const Call call(name, operands, operands.back().at);
  call.expect_real();
  return evaluate(call, call.operands(), rule(common_element(call.operands())), formula);
}

Field real_function(std::string_view name, Op op, const Field& x, Location at) {
  return real_formula(name, {{x, at}}, floating, primitive(op));
}

bool has_complex(const Call& call) { return is_complex(common_element(call.operands())); }

Operand promoted(const Operand& x, Element element) {
  return x.field && is_complex(element) ? converted(*x.field, element) : x;
}

/// For a formula that acts on real and imaginary parts alike.
Field linear(std::string_view name, Op op, const std::vector<Operand>& operands) {
  const Call call(name, operands, operands.back().at);
  const Element element = arithmetic(common_element(call.operands()));
  std::vector<Operand> terms;
  for (const Operand& x : call.operands()) terms.push_back(promoted(x, element));
  return evaluate(call, terms, element, primitive(op));
}

/// A real number as a factor of both parts.
Operand as_factor(Operand x) {
  if (is_real(x)) x.imaginary = x.number;
  return x;
}

Field complex_field(const Call& call, const Operand& x) {
  const Element element = common_element(call.operands());
  if (x.field) return converted(*x.field, element);
  return call.compute({{}, {}, element}, [&](Point& point) { return point.read(x); });
}

Field multiply(const Call& call, const Operand& a, const Operand& b) {
  if (is_real(a) || is_real(b)) {
    return evaluate(call, {as_factor(a), as_factor(b)}, arithmetic(common_element(call.operands())),
                    primitive(Op::Multiply));
  }
  return bilinear(complex_field(call, a), complex_field(call, b), std::multiplies());
}

Field divide(const Call& call, const Operand& a, const Operand& b) {
  const Element element = floating(common_element(call.operands()));
  if (is_real(b)) return evaluate(call, {promoted(a, element), as_factor(b)}, element, primitive(Op::Divide));
  // The divisor is brought to about 1 first, so that its square neither overflows nor vanishes.
  const Field divisor = complex_field(call, b);
  const Field size = max(abs(real_part(divisor)), abs(imaginary_part(divisor)));
  const Field unit = where(size == 0 || size == infinity, 1, divisor / size);
  const Field square = sq(real_part(unit)) + sq(imaginary_part(unit));
  // Halving both sides leaves room for the sums in the complex product.
  return a * (conjugate(unit) * 0.5) / (square * 0.5) / size;
}

/// Without angles, so that the roots of real numbers lie exactly on the axes.
Field complex_root(const Field& z) {
  const Field real = real_part(z);
  const Field imaginary = imaginary_part(z);
  const Field height = abs(imaginary);
  // The larger part is the root of (|z| + |real|) / 2. Powers of two keep that sum within the normal range.
  const Field is_large = max(abs(real), height) > 1;
  const Field scale = where(is_large, 0.125, 2);
  const Field larger = sqrt(magnitude(z * scale) + abs(real * scale)) * where(is_large, 2, 0.5);
  const Field smaller = where(larger == 0 || height == infinity, larger, height / (2 * larger));
  const Field up = where(real < 0, larger, smaller);
  const Field is_below = imaginary < 0 || 1 / imaginary < 0;  // -0 lies below the branch cut.
  return complex(where(real < 0, smaller, larger), where(is_below, -up, up));
}

enum class Sides : std::uint8_t { AsGiven, Swapped };

Field compare(std::string_view name, Op op, const Operand& a, const Operand& b,
              Sides sides = Sides::AsGiven) {
  return real_formula(name, {a, b}, kept, [=](Point& point, std::vector<Term> x) {
    if (sides == Sides::Swapped) std::ranges::reverse(x);
    return pick(applied(point, op, x), point.number(1), 0);
  });
}

Term is_true(Point& point, const Operand& x) {
  if (!x.field) return point.term(point.literal(Scalar::Bool, x.number != 0 ? 1 : 0));
  return unequal(point.element(*x.field, point.broadcast(*x.field, point.grid, point.tensor)), 0);
}

Field logical(std::string_view name, Op op, const Operand& a, const Operand& b) {
  const Call call(name, {a, b}, b.at);
  call.expect_real();
  return evaluate(call, {}, Element::Bool, [&](Point& point, const std::vector<Term>&) {
    return apply(op, count_of(is_true(point, call.operands()[0])),
                 count_of(is_true(point, call.operands()[1])));
  });
}

Field bitwise(std::string_view name, Op op, Rule rule, const Operand& a, const Operand& b) {
  const Call call(name, {a, b}, b.at);
  const Element element = common_element(call.operands());
  call.expect(is_integer(element), "integers or bools");
  return evaluate(call, call.operands(), rule(element), primitive(op));
}

Field rounded(std::string_view name, const Field& x, Location at, Term (*rounding)(const Term&)) {
  return real_formula(name, {{x, at}}, arithmetic, [&](Point&, const std::vector<Term>& terms) {
    return terms[0].type() == Scalar::Int32 ? terms[0] : rounding(terms[0]);
  });
}

}  // namespace

Field operator+(const Operand& a, const Operand& b) { return linear("operator+", Op::Add, {a, b}); }
Field operator-(const Operand& a, const Operand& b) { return linear("operator-", Op::Subtract, {a, b}); }
Field operator-(const Operand& x) { return linear("operator-", Op::Negate, {x}); }

Field operator*(const Operand& a, const Operand& b) {
  const Call call("operator*", {a, b}, b.at);
  const Operand& left = call.operands()[0];
  const Operand& right = call.operands()[1];
  Field product = multiply(call, left, right);
  if (left.field && right.field && is_complex(product.element())) {
    ir::Access::graph(product)->factors[ir::Access::node(product)] = {ir::Access::node(*left.field),
                                                                      ir::Access::node(*right.field)};
  }
  return product;
}

Field operator/(const Operand& a, const Operand& b) {
  const Call call("operator/", {a, b}, b.at);
  return divide(call, call.operands()[0], call.operands()[1]);
}

Field operator%(const Operand& a, const Operand& b) {
  return real_formula("operator%", {a, b}, arithmetic, primitive(Op::Remainder));
}

Field floor_divide(const Operand& a, const Operand& b) {
  return real_formula("floor_divide", {a, b}, arithmetic, [](Point&, const std::vector<Term>& x) {
    const Term quotient = x[0] / x[1];
    if (quotient.type() != Scalar::Int32) return quotient.apply(Op::Floor);
    const Term is_inexact = unequal(apply(Op::Remainder, x[0], x[1]), 0);
    return pick((x[0] ^ x[1]) < 0, quotient - count_of(is_inexact), quotient);
  });
}

Field& operator+=(Field& a, const Operand& b) { return a = a + b; }
Field& operator-=(Field& a, const Operand& b) { return a = a - b; }
Field& operator*=(Field& a, const Operand& b) { return a = a * b; }
Field& operator/=(Field& a, const Operand& b) { return a = a / b; }

Field operator<(const Operand& a, const Operand& b) { return compare("operator<", Op::Less, a, b); }
Field operator<=(const Operand& a, const Operand& b) { return compare("operator<=", Op::LessEqual, a, b); }
Field operator==(const Operand& a, const Operand& b) { return compare("operator==", Op::Equal, a, b); }
Field operator!=(const Operand& a, const Operand& b) { return compare("operator!=", Op::NotEqual, a, b); }
Field operator>(const Operand& a, const Operand& b) {
  return compare("operator>", Op::Less, a, b, Sides::Swapped);
}
Field operator>=(const Operand& a, const Operand& b) {
  return compare("operator>=", Op::LessEqual, a, b, Sides::Swapped);
}

Field operator&&(const Operand& a, const Operand& b) { return logical("operator&&", Op::And, a, b); }
Field operator||(const Operand& a, const Operand& b) { return logical("operator||", Op::Or, a, b); }
Field operator!(const Operand& x) {
  const Call call("operator!", {x}, x.at);
  return logical("operator!", Op::Xor, x, 1);
}

Field is_nan(const Field& x, Location at) {
  const Call call("is_nan", {x}, at);
  if (has_complex(call)) return is_nan(real_part(x)) || is_nan(imaginary_part(x));
  return cast(x != x, Element::Bool);  // NOLINT(misc-redundant-expression)
}

Field is_finite(const Field& x, Location at) {
  const Call call("is_finite", {x}, at);
  return !is_nan(0 * converted(x, working(x.element())));
}

Field bitwise_and(const Operand& a, const Operand& b) { return bitwise("bitwise_and", Op::And, kept, a, b); }
Field bitwise_or(const Operand& a, const Operand& b) { return bitwise("bitwise_or", Op::Or, kept, a, b); }
Field bitwise_xor(const Operand& a, const Operand& b) { return bitwise("bitwise_xor", Op::Xor, kept, a, b); }
Field left_shift(const Operand& x, const Operand& count) {
  return bitwise("left_shift", Op::ShiftLeft, arithmetic, x, count);
}
Field right_shift(const Operand& x, const Operand& count) {
  return bitwise("right_shift", Op::ShiftRight, arithmetic, x, count);
}

Field where(const Operand& condition, const Operand& a, const Operand& b) {
  const Call call("where", {condition, a, b}, b.at);
  const std::vector<Operand>& x = call.operands();
  call.expect(is_real(x[0]), "a real condition");
  const Element element = common_element(std::span(x).subspan(x[1].field || x[2].field ? 1 : 0));
  return evaluate(call, {promoted(x[1], element), promoted(x[2], element)}, element,
                  [&](Point& point, const std::vector<Term>& options) {
                    return pick(is_true(point, x[0]), options[0], options[1]);
                  });
}

Field min(const Operand& a, const Operand& b) {
  return real_formula("min", {a, b}, kept, primitive(Op::Min));
}
Field max(const Operand& a, const Operand& b) {
  return real_formula("max", {a, b}, kept, primitive(Op::Max));
}
Field clamp(const Operand& x, const Operand& low, const Operand& high) {
  return real_formula("clamp", {x, low, high}, kept, [](Point&, const std::vector<Term>& terms) {
    return least(greatest(terms[0], terms[1]), terms[2]);
  });
}
Field min(const Field& a, const Field& b, Location at) { return min(Operand(a, at), Operand(b, at)); }
Field max(const Field& a, const Field& b, Location at) { return max(Operand(a, at), Operand(b, at)); }
Field clamp(const Field& x, const Field& low, const Field& high, Location at) {
  return clamp(Operand(x, at), Operand(low, at), Operand(high, at));
}

Field atan2(const Operand& y, const Operand& x) {
  return real_formula("atan2", {y, x}, floating, primitive(Op::Atan2));
}

Field pow(const Operand& base, const Operand& exponent) {
  const Call call("pow", {base, exponent}, exponent.at);
  const Operand& x = call.operands()[0];
  const Operand& power = call.operands()[1];
  const Element common = common_element(call.operands());
  // Small whole powers are common in models, and a device's pow costs as much as eighty products.
  constexpr std::array small = {1.0, 2.0, 3.0, 4.0};
  if (!power.field && is_real(power) && std::ranges::count(small, power.number) > 0) {
    Field factor = converted(*x.field, real_valued(common));
    const Field square = sq(factor);
    if (power.number > 1)
      factor = power.number == 2 ? square : square * (power.number == 3 ? factor : square);
    return power.number == 1 ? cast(factor, floating(common)) : converted(factor, floating(common));
  }
  if (!is_complex(common)) return evaluate(call, call.operands(), floating(common), primitive(Op::Pow));
  const Field z = complex_field(call, x);
  const Field w = complex_field(call, power);
  return where(magnitude(z) == 0, magnitude(w) == 0, exp(w * log(z)));
}

Field copy(const Field& x, Location at) { return Call("copy", {x}, at).copy(x); }

Field abs(const Field& x, Location at) {
  const Call call("abs", {x}, at);
  return has_complex(call) ? magnitude(x) : evaluate(call, {x}, arithmetic(x.element()), primitive(Op::Abs));
}

Field floor(const Field& x, Location at) {
  return rounded("floor", x, at, [](const Term& term) { return term.apply(Op::Floor); });
}
Field ceil(const Field& x, Location at) {
  return rounded("ceil", x, at, [](const Term& term) { return -(-term).apply(Op::Floor); });
}
Field round(const Field& x, Location at) {
  return rounded("round", x, at, [](const Term& term) { return term.apply(Op::Round); });
}

Field signum(const Field& x, Location at) {
  return real_formula("signum", {{x, at}}, arithmetic, [](Point& point, const std::vector<Term>& terms) {
    return pick(0 < terms[0], 1, pick(terms[0] < 0, point.number(-1), 0));
  });
}

Field sq(const Field& x, Location at) { return multiply(Call("sq", {x}, at), x, x); }
Field reciprocal(const Field& x, Location at) { return divide(Call("reciprocal", {x}, at), 1, x); }

Field sqrt(const Field& x, Location at) {
  const Call call("sqrt", {x}, at);
  return has_complex(call) ? complex_root(x) : real_function("sqrt", Op::Sqrt, x, at);
}

Field exp(const Field& x, Location at) {
  const Call call("exp", {x}, at);
  if (!has_complex(call)) return real_function("exp", Op::Exp, x, at);
  const Field size = exp(real_part(x));
  const Field angle = imaginary_part(x);
  // An infinite size times sin(0) would be NaN.
  return complex(size * cos(angle), where(angle == 0, angle, size * sin(angle)));
}

Field log(const Field& x, Location at) {
  const Call call("log", {x}, at);
  return has_complex(call) ? complex(log(magnitude(x)), phase(x)) : real_function("log", Op::Log, x, at);
}

Field sin(const Field& x, Location at) { return real_function("sin", Op::Sin, x, at); }
Field cos(const Field& x, Location at) { return real_function("cos", Op::Cos, x, at); }
Field tan(const Field& x, Location at) { return real_function("tan", Op::Tan, x, at); }
Field asin(const Field& x, Location at) { return real_function("asin", Op::Asin, x, at); }
Field acos(const Field& x, Location at) { return real_function("acos", Op::Acos, x, at); }
Field sinh(const Field& x, Location at) { return real_function("sinh", Op::Sinh, x, at); }
Field cosh(const Field& x, Location at) { return real_function("cosh", Op::Cosh, x, at); }
Field tanh(const Field& x, Location at) { return real_function("tanh", Op::Tanh, x, at); }

Field atan(const Field& x, Location at) {
  const Call call("atan", {x}, at);
  return atan2(x, 1);
}

}  // namespace pinion
