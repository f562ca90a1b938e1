#include <algorithm>

#include "ops/call.hpp"
#include "pinion/ops.hpp"

namespace pinion {
namespace {

using ops::Call;
using ops::Op;
using ops::Point;
using ops::Value;
using ops::Values;

Field pointwise(std::string_view name, const std::vector<Operand>& operands,
                const std::function<Value(Point&, const Values&)>& formula) {
  const Call call(name, operands, operands.back().at);
  return call.compute(call.common_type(), [&](Point& point) {
    Values values;
    for (const Operand& operand : operands) values.push_back(point.read(operand));
    return formula(point, values);
  });
}

Field primitive(std::string_view name, Op op, const std::vector<Operand>& operands) {
  return pointwise(name, operands, [op](Point& point, const Values& x) { return point.apply(op, x); });
}

Value choose(Point& point, Op comparison, const Values& compared, Value if_true, Value if_false) {
  return point.apply(Op::Select, {point.apply(comparison, compared), if_true, if_false});
}

enum class Sides : std::uint8_t { AsGiven, Swapped };

Field compare(std::string_view name, Op op, const Operand& a, const Operand& b,
              Sides sides = Sides::AsGiven) {
  return pointwise(name, {a, b}, [=](Point& point, Values x) {
    if (sides == Sides::Swapped) std::ranges::reverse(x);
    const Value one = point.number(1);
    return choose(point, op, x, one, point.number(0));
  });
}

}  // namespace

Field operator+(const Operand& a, const Operand& b) { return primitive("operator+", Op::Add, {a, b}); }
Field operator-(const Operand& a, const Operand& b) { return primitive("operator-", Op::Subtract, {a, b}); }
Field operator*(const Operand& a, const Operand& b) { return primitive("operator*", Op::Multiply, {a, b}); }
Field operator/(const Operand& a, const Operand& b) { return primitive("operator/", Op::Divide, {a, b}); }
Field operator%(const Operand& a, const Operand& b) { return primitive("operator%", Op::Remainder, {a, b}); }
Field operator-(const Operand& x) { return primitive("operator-", Op::Negate, {x}); }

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

Field where(const Operand& condition, const Operand& a, const Operand& b) {
  const Field chosen = pointwise("where", {condition, a, b}, [](Point& point, const Values& x) {
    return choose(point, Op::NotEqual, {x[0], point.number(0)}, x[1], x[2]);
  });
  // A float64 condition does not widen float32 fields.
  const auto is_wide = [](const Operand& x) { return x.field && x.field->element() == Element::Float64; };
  const bool widened = (a.field || b.field) && is_wide(condition) && !is_wide(a) && !is_wide(b);
  return widened ? cast(chosen, Element::Float32, b.at) : chosen;
}

Field min(const Operand& a, const Operand& b) { return primitive("min", Op::Min, {a, b}); }
Field max(const Operand& a, const Operand& b) { return primitive("max", Op::Max, {a, b}); }
Field min(const Field& a, const Field& b, Location at) { return min(Operand(a, at), Operand(b, at)); }
Field max(const Field& a, const Field& b, Location at) { return max(Operand(a, at), Operand(b, at)); }
Field atan2(const Operand& y, const Operand& x) { return primitive("atan2", Op::Atan2, {y, x}); }

Field pow(const Operand& base, const Operand& exponent) {
  return pointwise("pow", {base, exponent}, [&](Point& point, const Values& x) {
    // Small whole powers are common in models, and a device's pow costs as much as eighty products.
    for (int power = 1; !exponent.field && power <= 4; ++power) {
      if (exponent.number != power) continue;
      const Value square = point.apply(Op::Multiply, {x[0], x[0]});
      if (power <= 2) return power == 1 ? x[0] : square;
      return point.apply(Op::Multiply, {square, power == 3 ? x[0] : square});
    }
    return point.apply(Op::Pow, x);
  });
}

Field abs(const Field& x, Location at) { return primitive("abs", Op::Abs, {{x, at}}); }
Field floor(const Field& x, Location at) { return primitive("floor", Op::Floor, {{x, at}}); }
Field sqrt(const Field& x, Location at) { return primitive("sqrt", Op::Sqrt, {{x, at}}); }
Field exp(const Field& x, Location at) { return primitive("exp", Op::Exp, {{x, at}}); }
Field log(const Field& x, Location at) { return primitive("log", Op::Log, {{x, at}}); }
Field sin(const Field& x, Location at) { return primitive("sin", Op::Sin, {{x, at}}); }
Field cos(const Field& x, Location at) { return primitive("cos", Op::Cos, {{x, at}}); }
Field tan(const Field& x, Location at) { return primitive("tan", Op::Tan, {{x, at}}); }
Field asin(const Field& x, Location at) { return primitive("asin", Op::Asin, {{x, at}}); }
Field acos(const Field& x, Location at) { return primitive("acos", Op::Acos, {{x, at}}); }
Field sinh(const Field& x, Location at) { return primitive("sinh", Op::Sinh, {{x, at}}); }
Field cosh(const Field& x, Location at) { return primitive("cosh", Op::Cosh, {{x, at}}); }
Field tanh(const Field& x, Location at) { return primitive("tanh", Op::Tanh, {{x, at}}); }
Field sq(const Field& x, Location at) { return primitive("sq", Op::Multiply, {{x, at}, {x, at}}); }
Field reciprocal(const Field& x, Location at) {
  return primitive("reciprocal", Op::Divide, {{1, at}, {x, at}});
}

Field signum(const Field& x, Location at) {
  return pointwise("signum", {{x, at}}, [](Point& point, const Values& value) {
    const Value zero = point.number(0);
    const Value unless_positive = choose(point, Op::Less, {value[0], zero}, point.number(-1), zero);
    return choose(point, Op::Less, {zero, value[0]}, point.number(1), unless_positive);
  });
}

Field cast(const Field& x, Element element, Location at) {
  const Call call("cast", {x}, at);
  return call.compute({x.grid(), x.tensor(), element}, [&](Point& point) { return point.read(x); });
}

}  // namespace pinion
