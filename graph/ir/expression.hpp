#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pinion/field_type.hpp"

namespace pinion::ir {

/// The type of a value inside an expression. Checkpoints hold these values: append only.
enum class Scalar : std::uint8_t { Bool, Index, Float32, Float64, Int32 };

/// Checkpoints hold these values: append only.
enum class Op : std::uint8_t {
  Literal,  ///< data: the bits of a double.
  Axis,     ///< The position along an iteration axis. data: the axis.
  Affine,   ///< An index. data: a coefficient for each argument, then an offset.
  Fold,     ///< Brings an index into [0, extent). data: the extent and the border. Zero clamps, and promises
            ///< that a Select discards whatever is read where it acts.
  Inside,   ///< Whether an index is in [0, extent). data: the extent.
  Load,     ///< Arguments: an index for each axis, provably in range. data: the node or register.
  Carried,  ///< Stencil kernels only: what a store held one step earlier. data: the store.
  Neighbour,  ///< Stencil kernels only: a value at another point, wrapping round. data: how far on each axis.
  Cast,
  Select,
  Fma,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  Min,
  Max,
  Less,
  LessEqual,
  Equal,
  NotEqual,
  Negate,
  Abs,
  Floor,
  Sqrt,
  Atan2,
  Pow,
  Exp,
  Log,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Sinh,
  Cosh,
  Tanh,
  Quotient,  ///< An index over a number, rounded down. data: the divisor.
  ToIndex,   ///< An Int32 as an index, clamped. data: the lowest and the highest.
  Round,     ///< To the nearest whole number, ties to even.
  ToHalf,    ///< To the nearest Float32 that float16 holds.
  And,
  Or,
  Xor,
  ShiftLeft,     ///< By the count's low five bits.
  ShiftRight,    ///< The same; the sign moves in.
  MultiplyHigh,  ///< The upper word of the unsigned product.
  HighBits,      ///< A float's upper 32 bits, as an Int32.
  LowBits,       ///< A Float64's lower 32 bits.
  FromHighBits,  ///< The float with these upper bits, and any others zero.
};

/// The numbers that arithmetic works on. Int32 arithmetic wraps round, and dividing by 0 gives 0.
enum class Takes : std::uint8_t { Reals, Integers, Both };

struct OpTraits {
  std::string_view name;  ///< For a maths function, its name in C.
  int arity;              ///< -1 if it varies.
  int cost;               ///< Roughly, in additions.
  bool exact;             ///< IEEE 754 fixes the result, so the host and every device agree.
  Takes takes = Takes::Reals;
};

bool is_known(Op op);
const OpTraits& traits(Op op);
inline bool is_comparison(Op op) { return op >= Op::Less && op <= Op::NotEqual; }
inline bool is_real(Scalar type) { return type == Scalar::Float32 || type == Scalar::Float64; }
inline std::int64_t size_of(Scalar type) { return type == Scalar::Float64 ? 8 : 4; }
inline bool is_number(Scalar type) { return is_real(type) || type == Scalar::Int32; }

/// An instruction's position in its expression.
using Value = std::uint32_t;

struct Instruction {
  Op op = Op::Literal;
  Scalar type = Scalar::Float32;
  std::vector<Value> args;
  std::vector<std::int64_t> data;

  auto operator<=>(const Instruction&) const = default;
};

/// Straight-line code for one point. Arguments come before their uses.
struct Expression {
  std::vector<Instruction> code;
  std::vector<Value> results;

  const Instruction& operator[](Value value) const { return code[value]; }
  auto operator<=>(const Expression&) const = default;
};

inline bool is_axis(const Instruction& instruction, std::size_t axis) {
  return instruction.op == Op::Axis && instruction.data[0] == static_cast<std::int64_t>(axis);
}
/// The constant that `index` adds to the position along `axis`, if that is all it does.
std::optional<std::int64_t> offset_from_axis(const Expression& expression, Value index, std::size_t axis);
/// The number in a Literal.
std::optional<double> literal_of(const Instruction& instruction);
/// The number in an index that depends on nothing.
std::optional<std::int64_t> constant_index_of(const Instruction& instruction);

/// The row-major position in `extents` that `indices` name, if they are all constant.
std::optional<std::int64_t> constant_position(const Expression& expression, std::span<const Value> indices,
                                              const Shape& extents);

/// The arithmetic in an expression, in additions. Loads and indices are not counted.
std::int64_t arithmetic_cost(const Expression& expression);

std::string to_string(const Expression& expression);

}  // namespace pinion::ir
