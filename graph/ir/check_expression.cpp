#include "ir/check.hpp"

#include <algorithm>
#include <utility>

#include "ir/arithmetic.hpp"
#include "ir/fail.hpp"
#include "ir/limits.hpp"

namespace pinion::ir {
namespace {

/// A double holds it exactly, as the interpreter needs.
constexpr std::int64_t max_index = std::int64_t{1} << 52;
constexpr std::int64_t max_distance = 1 << 16;

bool is_bounded(std::int64_t number, std::int64_t bound) { return number >= -bound && number <= bound; }
bool is_position(std::int64_t number, std::size_t size) { return number >= 0 && std::cmp_less(number, size); }

struct InstructionCheck {
  const Expression& expression;
  std::span<const Range> ranges;
  std::size_t rank;
  std::span<const Loadable> sources;
  std::span<const Scalar> carried;

  bool all_are(std::span<const Value> args, Scalar type) const {
    return std::ranges::all_of(args, [&](Value arg) { return expression[arg].type == type; });
  }

  bool is_sound_load(const Instruction& load) const {
    if (load.data.size() != 1 || !is_position(load.data[0], sources.size())) return false;
    const Loadable& source = sources[load.data[0]];
    if (load.type != scalar_of(source.element) || load.args.size() != source.extents.rank()) return false;
    for (std::size_t axis = 0; axis < load.args.size(); ++axis) {
      if (!ranges[load.args[axis]].within(source.extents[axis])) return false;
    }
    return all_are(load.args, Scalar::Index);
  }

  bool is_sound_arithmetic(const Instruction& instruction) const {
    const auto& [op, type, args, data] = instruction;
    const Scalar operand = expression[args.back()].type;
    if (!data.empty()) return false;
    if (op == Op::Cast) return is_number(type) && operand != Scalar::Bool;
    if (!is_number(operand) || traits(op).takes == (is_real(operand) ? Takes::Integers : Takes::Reals))
      return false;
    switch (op) {
      case Op::Select:
        return expression[args[0]].type == Scalar::Bool && all_are(std::span(args).subspan(1), type);
      case Op::ToHalf: return type == Scalar::Float32 && operand == type;
      case Op::HighBits: return type == Scalar::Int32;
      case Op::LowBits: return type == Scalar::Int32 && operand == Scalar::Float64;
      case Op::FromHighBits: return is_real(type);
      default: return all_are(args, operand) && type == (is_comparison(op) ? Scalar::Bool : operand);
    }
  }

  bool is_sound_literal(const Instruction& literal) const {
    if (literal.data.size() != 1) return false;
    if (literal.type != Scalar::Int32) return is_real(literal.type) || literal.type == Scalar::Bool;
    return literal_of(literal) == converted(Scalar::Int32, *literal_of(literal));
  }

  bool is_sound(const Instruction& instruction) const {
    const auto& [op, type, args, data] = instruction;
    const auto has_extent = [&] { return instruction.data[0] >= 1 && instruction.data[0] <= max_index; };
    switch (op) {
      case Op::Literal: return is_sound_literal(instruction);
      case Op::Axis: return data.size() == 1 && type == Scalar::Index && is_position(data[0], rank);
      case Op::Affine:
        return data.size() == args.size() + 1 && type == Scalar::Index && all_are(args, Scalar::Index) &&
               affine_bound(instruction, ranges) <= max_index;
      case Op::Quotient:
        return data.size() == 1 && has_extent() && type == Scalar::Index && all_are(args, Scalar::Index);
      case Op::ToIndex:
        return data.size() == 2 && type == Scalar::Index && all_are(args, Scalar::Int32) &&
               data[0] >= INT32_MIN && data[0] <= data[1] && data[1] <= INT32_MAX;
      case Op::Fold:
        return data.size() == 2 && has_extent() && type == Scalar::Index && all_are(args, Scalar::Index) &&
               data[1] >= 0 && data[1] <= static_cast<int>(Border::Mirror);
      case Op::Inside:
        return data.size() == 1 && has_extent() && type == Scalar::Bool && all_are(args, Scalar::Index);
      case Op::Load: return is_sound_load(instruction);
      case Op::Carried:
        return data.size() == 1 && is_position(data[0], carried.size()) && type == carried[data[0]];
      case Op::Neighbour:
        return !carried.empty() && data.size() == 3 && is_number(type) && all_are(args, type) &&
               std::ranges::all_of(data, [](std::int64_t by) { return is_bounded(by, max_distance); });
      default: return is_sound_arithmetic(instruction);
    }
  }
};

}  // namespace

void check(const Expression& expression, const Shape& extents, std::span<const Loadable> sources,
           std::span<const Scalar> carried) {
  const std::vector<Range> axes = whole_axes(extents);
  std::vector<Range> ranges;
  for (const Instruction& instruction : expression.code) {
    require(is_known(instruction.op), "an instruction is unknown");
    const int arity = traits(instruction.op).arity;
    require(arity < 0 || std::cmp_equal(arity, instruction.args.size()),
            "an instruction has the wrong arity");
    for (const Value arg : instruction.args)
      require(arg < ranges.size(), "an instruction uses a later value");
    if (!InstructionCheck{expression, ranges, axes.size(), sources, carried}.is_sound(instruction)) {
      fail("a '{}' instruction is ill-typed or out of range", traits(instruction.op).name);
    }
    ranges.push_back(range_of(instruction, axes, ranges));
  }
  for (const Value result : expression.results) require(result < ranges.size(), "a result is missing");
}

void check(const Reduction& reduction, const Shape& axes) {
  const auto& [op, order, extents, axis, segment] = reduction;
  const bool is_plain = op == Op::Add || op == Op::Min || op == Op::Max;
  require((order == Order::Serial && (is_plain || op == Op::Fma)) || (order == Order::Tree && is_plain) ||
              (order == Order::Scan && op == Op::Add) ||
              (order == Order::Scatter && (op == Op::Add || op == Op::Max)),
          "a reduction is of an unknown kind");
  require(order == Order::Scan
              ? extents.rank() == 0 && axis < axes.rank() && segment >= 1 && segment <= 2 * max_field_count &&
                    segment % scan::run == 0
              : extents.rank() >= 1 && extents.rank() <= max_inner_rank && is_countable(extents),
          "a reduction has unsound axes");
}

}  // namespace pinion::ir
