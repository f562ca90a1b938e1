#include "ir/arithmetic.hpp"

#include <algorithm>
#include <cmath>

#include "ir/fail.hpp"
#include "ir/integers.hpp"

namespace pinion::ir {
namespace {

template <class T>
T evaluate_as(Op op, T a, T b, T c) {
  switch (op) {
    case Op::Cast: return a;
    case Op::Select: return a != 0 ? b : c;
    case Op::Fma: return std::fma(a, b, c);
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    case Op::Divide: return a / b;
    case Op::Remainder: return std::fmod(a, b);
    case Op::Min: return a < b || std::isnan(a) ? a : b;
    case Op::Max: return a > b || std::isnan(a) ? a : b;
    case Op::Less: return a < b;
    case Op::LessEqual: return a <= b;
    case Op::Equal: return a == b;
    case Op::NotEqual: return a != b;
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
    default: fail("{} is not arithmetic", traits(op).name);
  }
}

}  // namespace

double evaluate(Op op, Scalar type, double a, double b, double c) {
  if (type != Scalar::Float32) return evaluate_as(op, a, b, c);
  return evaluate_as(op, static_cast<float>(a), static_cast<float>(b), static_cast<float>(c));
}

std::int64_t fold_index(std::int64_t index, std::int64_t extent, Border border) {
  if (border == Border::Cyclic) return modulo(index, extent);
  if (border != Border::Mirror || extent == 1) return std::clamp<std::int64_t>(index, 0, extent - 1);
  const std::int64_t period = 2 * (extent - 1);
  const std::int64_t phase = modulo(index, period);
  return std::min(phase, period - phase);
}

}  // namespace pinion::ir
