#include "ir/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/fail.hpp"
#include "ir/integers.hpp"

namespace pinion::ir {
namespace {

template <class T>
T evaluate_real(Op op, T a, T b, T c) {
  switch (op) {
    case Op::Fma: return std::fma(a, b, c);
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    case Op::Divide: return a / b;
    case Op::Remainder: return std::fmod(a, b);
    case Op::Min: return a < b || std::isnan(a) ? a : b;
    case Op::Max: return a > b || std::isnan(a) ? a : b;
    case Op::Negate: return -a;
    case Op::Abs: return std::abs(a);
    case Op::Floor: return std::floor(a);
    case Op::Sqrt: return std::sqrt(a);
    case Op::Atan2: return std::atan2(a, b);
    case Op::Pow: return std::pow(a, b);
    case Op::Exp: return std::exp(a);
    case Op::Log: return std::log(a);
    case Op::Sin: return std::sin(a);
    case Op::Cos: return std::cos(a);
    case Op::Tan: return std::tan(a);
    case Op::Asin: return std::asin(a);
    case Op::Acos: return std::acos(a);
    case Op::Sinh: return std::sinh(a);
    case Op::Cosh: return std::cosh(a);
    case Op::Tanh: return std::tanh(a);
    case Op::Round: return std::nearbyint(a);
    case Op::ToHalf: return static_cast<T>(static_cast<_Float16>(a));
    default: fail("{} is not arithmetic", traits(op).name);
  }
}

/// In 64 bits, where nothing overflows; the caller keeps the low 32.
std::int64_t evaluate_integer(Op op, std::int64_t a, std::int64_t b, std::int64_t c) {
  switch (op) {
    case Op::Fma: return a * b + c;
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    case Op::Divide: return b == 0 ? 0 : a / b;
    case Op::Remainder: return b == 0 ? 0 : a % b;
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    case Op::Negate: return -a;
    case Op::Abs: return std::abs(a);
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::ShiftLeft: return a << (b & 31);
    case Op::ShiftRight: return a >> (b & 31);
    case Op::MultiplyHigh:
      return static_cast<std::int64_t>(
          std::uint64_t{static_cast<std::uint32_t>(a)} * static_cast<std::uint32_t>(b) >> 32);
    default: fail("{} is not integer arithmetic", traits(op).name);
  }
}

double cast(Scalar type, double number) {
  if (type == Scalar::Float32) return static_cast<float>(number);
  if (type != Scalar::Int32) return number;
  return std::isnan(number) ? 0 : static_cast<std::int32_t>(std::clamp<double>(number, INT32_MIN, INT32_MAX));
}

}  // namespace

double evaluate(Op op, Scalar type, Scalar operand, double a, double b, double c) {
  const auto whole = [](double number) { return static_cast<std::int64_t>(number); };
  switch (op) {
    case Op::Cast: return cast(type, a);
    case Op::Select: return a != 0 ? b : c;
    case Op::Less: return a < b ? 1 : 0;
    case Op::LessEqual: return a <= b ? 1 : 0;
    case Op::Equal: return a == b ? 1 : 0;
    case Op::NotEqual: return a != b ? 1 : 0;
    case Op::HighBits:
      return operand == Scalar::Float32 ? std::bit_cast<std::int32_t>(static_cast<float>(a))
                                        : static_cast<std::int32_t>(std::bit_cast<std::int64_t>(a) >> 32);
    case Op::LowBits: return static_cast<std::int32_t>(std::bit_cast<std::int64_t>(a));
    case Op::FromHighBits:
      return type == Scalar::Float32 ? std::bit_cast<float>(static_cast<std::int32_t>(a))
                                     : std::bit_cast<double>(whole(a) << 32);
    default: break;
  }
  if (type == Scalar::Int32)
    return static_cast<std::int32_t>(evaluate_integer(op, whole(a), whole(b), whole(c)));
  if (type == Scalar::Float64) return evaluate_real(op, a, b, c);
  return evaluate_real(op, static_cast<float>(a), static_cast<float>(b), static_cast<float>(c));
}

std::int64_t fold_index(std::int64_t index, std::int64_t extent, Border border) {
  if (border == Border::Cyclic) return modulo(index, extent);
  if (border != Border::Mirror || extent == 1) return std::clamp<std::int64_t>(index, 0, extent - 1);
  const std::int64_t period = 2 * (extent - 1);
  const std::int64_t phase = modulo(index, period);
  return std::min(phase, period - phase);
}

}  // namespace pinion::ir
