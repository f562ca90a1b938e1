#include "ir/expression.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <bit>

namespace pinion::ir {
namespace {

constexpr Takes both = Takes::Both;
constexpr Takes integers = Takes::Integers;

// clang-format off
constexpr std::array op_traits = std::to_array<OpTraits>({
    {"literal", 0, 0, true}, {"axis", 0, 0, true}, {"affine", -1, 0, true}, {"fold", 1, 0, true},
    {"inside", 1, 0, true}, {"load", -1, 0, true}, {"carried", 0, 0, true}, {"neighbour", 1, 0, true},
    {"cast", 1, 1, true, both}, {"select", 3, 1, true, both}, {"fma", 3, 1, true, both},
    {"add", 2, 1, true, both}, {"subtract", 2, 1, true, both}, {"multiply", 2, 1, true, both},
    {"divide", 2, 10, true, both}, {"fmod", 2, 40, true, both}, {"min", 2, 3, true, both},
    {"max", 2, 3, true, both}, {"less", 2, 1, true, both}, {"less_equal", 2, 1, true, both},
    {"equal", 2, 1, true, both}, {"not_equal", 2, 1, true, both}, {"negate", 1, 0, true, both},
    {"fabs", 1, 1, true, both}, {"floor", 1, 1, true}, {"sqrt", 1, 10, true}, {"atan2", 2, 50, false},
    {"pow", 2, 80, false}, {"exp", 1, 15, false}, {"log", 1, 25, false}, {"sin", 1, 30, false},
    {"cos", 1, 30, false}, {"tan", 1, 40, false}, {"asin", 1, 30, false}, {"acos", 1, 30, false},
    {"sinh", 1, 30, false}, {"cosh", 1, 30, false}, {"tanh", 1, 25, false}, {"quotient", 1, 0, true},
    {"to_index", 1, 2, true}, {"rint", 1, 1, true}, {"to_half", 1, 8, true}, {"and", 2, 1, true, integers},
    {"or", 2, 1, true, integers}, {"xor", 2, 1, true, integers}, {"shift_left", 2, 1, true, integers},
    {"shift_right", 2, 1, true, integers}, {"multiply_high", 2, 2, true, integers}, {"high_bits", 1, 0, true},
    {"low_bits", 1, 0, true}, {"from_high_bits", 1, 0, true, integers},
});
// clang-format on
static_assert(op_traits.size() == static_cast<std::size_t>(Op::FromHighBits) + 1);

}  // namespace

bool is_known(Op op) { return static_cast<std::size_t>(op) < op_traits.size(); }

const OpTraits& traits(Op op) { return op_traits.at(static_cast<std::size_t>(op)); }

std::optional<std::int64_t> offset_from_axis(const Expression& expression, Value index, std::size_t axis) {
  const auto& [op, type, args, data] = expression[index];
  if (op != Op::Affine || args.size() != 1 || data[0] != 1 || !is_axis(expression[args[0]], axis))
    return std::nullopt;
  return data[1];
}

std::optional<double> literal_of(const Instruction& instruction) {
  if (instruction.op != Op::Literal) return std::nullopt;
  return std::bit_cast<double>(instruction.data[0]);
}

std::optional<std::int64_t> constant_index_of(const Instruction& instruction) {
  if (instruction.op != Op::Affine || !instruction.args.empty()) return std::nullopt;
  return instruction.data[0];
}

std::optional<std::int64_t> constant_position(const Expression& expression, std::span<const Value> indices,
                                              const Shape& extents) {
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const auto index = constant_index_of(expression[indices[axis]]);
    if (!index) return std::nullopt;
    position = position * extents[axis] + *index;
  }
  return position;
}

std::int64_t arithmetic_cost(const Expression& expression) {
  std::int64_t cost = 0;
  for (const Instruction& instruction : expression.code) cost += traits(instruction.op).cost;
  return cost;
}

std::string to_string(const Expression& expression) {
  std::string text;
  for (Value value = 0; value < expression.code.size(); ++value) {
    const Instruction& instruction = expression[value];
    text += fmt::format("%{} = ", value);
    if (const auto number = literal_of(instruction)) {
      text += fmt::format("{}", *number);
    } else {
      text += traits(instruction.op).name;
      if (!instruction.data.empty()) text += fmt::format("[{}]", fmt::join(instruction.data, ", "));
      if (!instruction.args.empty()) text += fmt::format("(%{})", fmt::join(instruction.args, ", %"));
    }
    text += "; ";
  }
  return text + fmt::format("yield %{}", fmt::join(expression.results, ", %"));
}

}  // namespace pinion::ir
