#include "ir/builder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "ir/arithmetic.hpp"

namespace pinion::ir {
namespace {

/// Whether dividing by `number` equals multiplying by its reciprocal, in float32 as in float64.
bool has_exact_reciprocal(double number) {
  int exponent = 0;
  return std::abs(std::frexp(number, &exponent)) == 0.5 && std::abs(exponent) < 120;
}

}  // namespace

Value Builder::add(Instruction instruction) {
  const auto [entry, is_new] = known_.try_emplace(instruction, static_cast<Value>(written_.code.size()));
  if (is_new) {
    ranges_.push_back(range_of(instruction, axes_, ranges_));
    written_.code.push_back(std::move(instruction));
  }
  return entry->second;
}

Value Builder::literal(Scalar type, double number) {
  return add({Op::Literal, type, {}, {std::bit_cast<std::int64_t>(converted(type, number))}});
}

Value Builder::axis(std::size_t number) {
  return add({Op::Axis, Scalar::Index, {}, {static_cast<std::int64_t>(number)}});
}

Values Builder::axes(std::size_t first, std::size_t count) {
  Values values;
  for (std::size_t number = first; number < first + count; ++number) values.push_back(axis(number));
  return values;
}

Values Builder::indices(const Shape& shape, std::int64_t position) {
  Values values(shape.rank());
  for (std::size_t axis = shape.rank(); axis-- > 0; position /= shape[axis]) {
    values[axis] = index(position % shape[axis]);
  }
  return values;
}

Value Builder::affine(const std::vector<Summand>& terms, std::int64_t offset) {
  std::map<Value, std::int64_t> coefficients;
  for (const auto& [index, coefficient] : terms) {
    const Instruction& inner = (*this)[index];
    if (inner.op != Op::Affine) {
      coefficients[index] += coefficient;
      continue;
    }
    for (std::size_t k = 0; k < inner.args.size(); ++k)
      coefficients[inner.args[k]] += coefficient * inner.data[k];
    offset += coefficient * inner.data.back();
  }
  Instruction sum{Op::Affine, Scalar::Index, {}, {}};
  for (const auto& [index, coefficient] : coefficients) {
    if (coefficient == 0) continue;
    sum.args.push_back(index);
    sum.data.push_back(coefficient);
  }
  if (sum.args.size() == 1 && sum.data[0] == 1 && offset == 0) return sum.args[0];
  sum.data.push_back(offset);
  return add(std::move(sum));
}

std::pair<Value, Value> Builder::split_multiples(Value index, std::int64_t divisor) {
  const Instruction sum = (*this)[index];
  if (sum.op != Op::Affine) return {this->index(0), index};
  std::vector<Summand> even;
  std::vector<Summand> rest;
  for (std::size_t k = 0; k < sum.args.size(); ++k) {
    const bool divides = sum.data[k] % divisor == 0;
    (divides ? even : rest).push_back({sum.args[k], divides ? sum.data[k] / divisor : sum.data[k]});
  }
  const Value multiples = affine(even, 0);
  return {multiples, affine(rest, sum.data.back())};
}

Value Builder::quotient(Value index, std::int64_t divisor) {
  if (divisor == 1) return index;
  const auto [multiples, rest] = split_multiples(index, divisor);
  const Value part = add({Op::Quotient, Scalar::Index, {rest}, {divisor}});
  const Range range = ranges_[part];
  return range.low == range.high ? offset(multiples, range.low) : affine({{multiples, 1}, {part, 1}}, 0);
}

Value Builder::position(const Shape& shape, const Values& at) {
  Value flat = index(0);
  for (std::size_t axis = 0; axis < at.size(); ++axis) {
    if (shape[axis] > 1) flat = affine({{flat, shape[axis]}, {at[axis], 1}}, 0);
  }
  return flat;
}

Values Builder::indices_at(const Shape& shape, Value position) {
  Values at(shape.rank());
  for (std::size_t axis = shape.rank(); axis-- > 0; position = quotient(position, shape[axis]))
    at[axis] = remainder(position, shape[axis]);
  return at;
}

std::optional<Value> Builder::spelled_index(Value number, int& budget) {
  const Instruction instruction = (*this)[number];
  if (const auto literal = literal_of(instruction)) return index(static_cast<std::int64_t>(*literal));
  if (instruction.type == Scalar::Index) return number;
  if (instruction.type != Scalar::Int32 || instruction.args.empty() || --budget < 0) return std::nullopt;
  Values x;
  for (const Value arg : instruction.args) {
    const auto spelled = is_real((*this)[arg].type) ? std::nullopt : spelled_index(arg, budget);
    if (!spelled) return std::nullopt;
    x.push_back(*spelled);
  }
  if (instruction.op == Op::Multiply && constant_index_of((*this)[x[0]])) std::swap(x[0], x[1]);
  const std::optional<std::int64_t> constant = constant_index_of((*this)[x.back()]);
  const bool divides_down = constant > 0 && ranges_[x[0]].low >= 0;
  std::optional<Value> spelled;
  if (instruction.op == Op::Cast) spelled = x[0];
  if (instruction.op == Op::Add) spelled = affine({{x[0], 1}, {x[1], 1}}, 0);
  if (instruction.op == Op::Subtract) spelled = affine({{x[0], 1}, {x[1], -1}}, 0);
  if (instruction.op == Op::Negate) spelled = affine({{x[0], -1}}, 0);
  if (instruction.op == Op::Multiply && constant) spelled = affine({{x[0], *constant}}, 0);
  if (instruction.op == Op::Divide && divides_down) spelled = quotient(x[0], *constant);
  if (instruction.op == Op::Remainder && divides_down) spelled = remainder(x[0], *constant);
  // Beyond this the number would wrap round, and the index would not.
  if (!spelled || ranges_[*spelled].low < INT32_MIN || ranges_[*spelled].high > INT32_MAX)
    return std::nullopt;
  return spelled;
}

Value Builder::to_index(Value number, Range range) {
  int budget = 64;
  if (const auto spelled = spelled_index(number, budget)) {
    return offset(fold(offset(*spelled, -range.low), range.high - range.low + 1, Border::Clamp), range.low);
  }
  return add({Op::ToIndex, Scalar::Index, {number}, {range.low, range.high}});
}

Value Builder::fold(Value index, std::int64_t extent, Border border) {
  if (border == Border::Cyclic && !ranges_[index].within(extent))
    index = split_multiples(index, extent).second;
  const Range range = ranges_[index];
  if (range.within(extent)) return index;
  if (range.low == range.high || extent == 1) return this->index(fold_index(range.low, extent, border));
  return add({Op::Fold, Scalar::Index, {index}, {extent, static_cast<std::int64_t>(border)}});
}

Value Builder::inside(Value index, std::int64_t extent) {
  const Range range = ranges_[index];
  if (range.within(extent) || range.outside(extent))
    return literal(Scalar::Bool, range.within(extent) ? 1 : 0);
  return add({Op::Inside, Scalar::Bool, {index}, {extent}});
}

Value Builder::load(std::uint32_t source, Scalar type, Values indices) {
  return add({Op::Load, type, std::move(indices), {source}});
}

Value Builder::carried(std::size_t store, Scalar type) {
  return add({Op::Carried, type, {}, {static_cast<std::int64_t>(store)}});
}

Value Builder::neighbour(Value value, std::vector<std::int64_t> distances) {
  if (const Instruction& inner = (*this)[value]; inner.op == Op::Neighbour) {
    std::ranges::transform(distances, inner.data, distances.begin(), std::plus());
    value = inner.args[0];
  }
  if (std::ranges::count(distances, 0) == std::ssize(distances) || (*this)[value].op == Op::Literal)
    return value;
  return add({Op::Neighbour, (*this)[value].type, {value}, std::move(distances)});
}

Value Builder::cast(Value value, Scalar type) {
  const Instruction& from = (*this)[value];
  if (from.type == type) return value;
  if (const auto number = literal_of(from)) return literal(type, *number);
  if (const auto number = constant_index_of(from)) return literal(type, static_cast<double>(*number));
  return add({Op::Cast, type, {value}, {}});
}

std::optional<Value> Builder::simplify(Op op, const Values& args) {
  const Instruction first = (*this)[args[0]];
  switch (op) {
    case Op::Select:
      if (first.op == Op::Literal) return is_literal(args[0], 0) ? args[2] : args[1];
      if (args[1] == args[2]) return args[1];
      break;
    case Op::NotEqual:  // A comparison's 1 or 0, tested again by `where`.
      if (first.op == Op::Select && is_literal(args[1], 0) && is_literal(first.args[1], 1) &&
          is_literal(first.args[2], 0)) {
        return first.args[0];
      }
      break;
    case Op::Multiply:
      if (is_literal(args[0], 1)) return args[1];
      if (is_literal(args[1], 1)) return args[0];
      break;
    case Op::Min:
    case Op::Max:
      if (is_literal(args[1], converted(first.type, op == Op::Min ? HUGE_VAL : -HUGE_VAL))) return args[0];
      break;
    case Op::Divide:
      if (const auto divisor = literal_of((*this)[args[1]]);
          is_real(first.type) && divisor && has_exact_reciprocal(*divisor)) {
        return add({Op::Multiply, first.type, {args[0], literal(first.type, 1 / *divisor)}, {}});
      }
      break;
    default: break;
  }
  return std::nullopt;
}

Value Builder::apply(Op op, Values args, std::optional<Scalar> result_type) {
  const Scalar operand = (*this)[args.back()].type;
  const Scalar usual_type = op == Op::HighBits || op == Op::LowBits ? Scalar::Int32 : operand;
  const Scalar type = result_type.value_or(is_comparison(op) ? Scalar::Bool : usual_type);
  if (traits(op).exact &&
      std::ranges::all_of(args, [&](Value arg) { return (*this)[arg].op == Op::Literal; })) {
    std::array<double, 3> numbers{};
    std::ranges::transform(args, numbers.begin(),
                           [&](Value arg) { return literal_of((*this)[arg]).value_or(0); });
    return literal(type, evaluate(op, type, operand, numbers[0], numbers[1], numbers[2]));
  }
  if (const auto simpler = simplify(op, args)) return *simpler;
  return add({op, type, std::move(args), {}});
}

Value Builder::choose(Value index, const Values& options) {
  Value value = options.back();
  for (std::int64_t count = std::ssize(options) - 1; count > 0; --count)
    value = apply(Op::Select, {inside(index, count), options[count - 1], value});
  return value;
}

Values Builder::splice(const Expression& expression, const Values& axes, const Loader& loader,
                       const Values& carried) {
  Values copies;
  const auto copy = [&](const Instruction& instruction, const Values& args) {
    const auto& data = instruction.data;
    switch (instruction.op) {
      case Op::Literal: return add(instruction);
      case Op::Carried: return carried.empty() ? add(instruction) : carried[data[0]];
      case Op::Axis: return axes[data[0]];
      case Op::Affine: {
        std::vector<Summand> terms(args.size());
        for (std::size_t k = 0; k < args.size(); ++k) terms[k] = {args[k], data[k]};
        return affine(terms, data.back());
      }
      case Op::Fold: return fold(args[0], data[0], static_cast<Border>(data[1]));
      case Op::Quotient: return quotient(args[0], data[0]);
      case Op::ToIndex: return to_index(args[0], {data[0], data[1]});
      case Op::Inside: return inside(args[0], data[0]);
      case Op::Load: return loader(static_cast<std::uint32_t>(data[0]), instruction.type, args);
      case Op::Neighbour: return neighbour(args[0], data);
      case Op::Cast: return cast(args[0], instruction.type);
      default: return apply(instruction.op, args, instruction.type);
    }
  };
  const auto copies_of = [&](Values values) {
    for (Value& value : values) value = copies[value];
    return values;
  };
  for (const Instruction& instruction : expression.code) {
    copies.push_back(copy(instruction, copies_of(instruction.args)));
  }
  return copies_of(expression.results);
}

Expression Builder::finish(const Values& results) const {
  std::vector<bool> needed(written_.code.size());
  for (const Value result : results) needed[result] = true;
  for (std::size_t value = needed.size(); value-- > 0;) {
    if (!needed[value]) continue;
    for (const Value arg : written_.code[value].args) needed[arg] = true;
  }
  Expression expression;
  Values moved(needed.size());
  for (Value value = 0; value < needed.size(); ++value) {
    if (!needed[value]) continue;
    moved[value] = static_cast<Value>(expression.code.size());
    for (Value& arg : expression.code.emplace_back(written_[value]).args) arg = moved[arg];
  }
  for (const Value result : results) expression.results.push_back(moved[result]);
  return expression;
}

}  // namespace pinion::ir
