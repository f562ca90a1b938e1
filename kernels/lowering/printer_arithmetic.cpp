#include <fmt/ranges.h>

#include <algorithm>

#include "lowering/printer.hpp"

namespace pinion::kernels {
namespace {

using ir::Op;
using ir::Scalar;

const char* infix_of(Op op) {
  switch (op) {
    case Op::Add: return "+";
    case Op::Subtract: return "-";
    case Op::Multiply: return "*";
    case Op::Divide: return "/";
    case Op::Less: return "<";
    case Op::LessEqual: return "<=";
    case Op::Equal: return "==";
    case Op::NotEqual: return "!=";
    case Op::And: return "&";
    case Op::Or: return "|";
    case Op::Xor: return "^";
    case Op::ShiftLeft: return "<<";
    case Op::ShiftRight: return ">>";
    default: return nullptr;
  }
}

/// For functions whose vector forms take their path from all lanes at once, so that a result depends on its
/// neighbours. In PoCL 3.1 it is then plainly wrong, or never comes.
std::string lane_by_lane(Op op, Scalar type, int lanes, const std::vector<std::string>& args) {
  std::vector<std::string> calls(lanes);
  for (int lane = 0; lane < lanes; ++lane) {
    std::vector<std::string> own = args;
    for (std::string& arg : own) arg = lane_of(fmt::format("({})", arg), lane, lanes);
    calls[lane] = fmt::format("{}({})", ir::traits(op).name, fmt::join(own, ", "));
  }
  return vector_of(type, calls);
}

/// The conversions between integers and floats, by value or by bits.
std::string conversion_text(Op op, Scalar type, Scalar operand, int lanes, const std::string& x) {
  const std::string to = type_name(type, lanes);
  const std::string wide = lanes == 1 ? "long" : fmt::format("long{}", lanes);
  if (op == Op::FromHighBits)
    return fmt::format("as_{}({})", to,
                       type == Scalar::Float32 ? x : fmt::format("convert_{}({}) << 32", wide, x));
  if (op != Op::Cast) {
    if (operand == Scalar::Float32) return fmt::format("as_{}({})", to, x);
    return fmt::format("convert_{}(as_{}({}) >> {})", to, wide, x, op == Op::HighBits ? 32 : 0);
  }
  if (type != Scalar::Int32) return fmt::format("convert_{}({})", to, x);
  // Not every driver's saturation gives 0 for NaN.
  return fmt::format(
      "convert_{}_sat({})", to,
      ir::is_real(operand) ? fmt::format("{0} == {0} ? {0} : ({1})(0)", x, type_name(operand, lanes)) : x);
}

}  // namespace

std::string Printer::inexact_call(Op op, Scalar type, int lanes, std::vector<std::string> args) const {
  const int width = std::max(lanes, kernel_.schedule.maths_lanes);
  if (width == lanes) return fmt::format("{}({})", ir::traits(op).name, fmt::join(args, ", "));
  for (std::string& arg : args) {
    arg = fmt::format("({})({})", type_name(type, width), fmt::join(std::vector(width / lanes, arg), ", "));
  }
  return fmt::format("{}({}).s{}", ir::traits(op).name, fmt::join(args, ", "),
                     std::string_view("01234567").substr(0, lanes));
}

std::string Printer::real_text(Op op, Scalar type, int lanes, const std::vector<std::string>& x) {
  if (const char* infix = infix_of(op)) return fmt::format("{} {} {}", x[0], infix, x[1]);
  const std::string name = type_name(type, lanes);
  switch (op) {
    case Op::Negate: return "-" + x[0];
    case Op::Remainder:
    case Op::Pow:
    case Op::Sin:
    case Op::Cos:
    case Op::Tan: return lane_by_lane(op, type, lanes, x);
    case Op::Min: return fmt::format("({0} < {1}) | ({0} != {0}) ? {0} : {1}", x[0], x[1]);
    case Op::Max: return fmt::format("({0} > {1}) | ({0} != {0}) ? {0} : {1}", x[0], x[1]);
    case Op::ToHalf: {
      // Adding a number whose last place is float16's at this size does the rounding.
      const std::string large = source_.define(
          name, fmt::format("clamp(as_{}(as_{}({}) & 0x7f800000), 0x1p-14f, 0x1p15f) * 0x1.8p13f", name,
                            type_name(Scalar::Int32, lanes), x[0]));
      const std::string size = source_.define(name, fmt::format("fabs({0}) + {1} - {1}", x[0], large));
      return fmt::format("copysign({0} > 65504.0f ? ({1})(INFINITY) : {0}, {2})", size, name, x[0]);
    }
    default:
      if (!ir::traits(op).exact) return inexact_call(op, type, lanes, x);
      return fmt::format("{}({})", ir::traits(op).name, fmt::join(x, ", "));
  }
}

std::string Printer::integer_text(Op op, int lanes, const std::vector<std::string>& x) {
  const std::string name = type_name(Scalar::Int32, lanes);
  // Signed overflow is undefined, so whatever may wrap round is done unsigned.
  const auto bits = [&](std::size_t k) { return fmt::format("as_u{}({})", name, x[k]); };
  const auto wrapped = [&](const std::string& text) { return fmt::format("as_{}({})", name, text); };
  switch (op) {
    case Op::Fma: return wrapped(fmt::format("{} * {} + {}", bits(0), bits(1), bits(2)));
    case Op::Negate: return wrapped("-" + bits(0));
    case Op::Abs: return fmt::format("{0} < 0 ? {1} : {0}", x[0], wrapped("-" + bits(0)));
    case Op::Min:
    case Op::Max: return fmt::format("{}({}, {})", ir::traits(op).name, x[0], x[1]);
    case Op::MultiplyHigh: return wrapped(fmt::format("mul_hi({}, {})", bits(0), bits(1)));
    case Op::ShiftRight: return fmt::format("{} >> {}", x[0], x[1]);
    case Op::Divide:
    case Op::Remainder: {
      // Dividing by 0 or -1 may trap. Multiplying by them gives the quotient that we want.
      const std::string is_special = fmt::format("({0} == 0) | ({0} == -1)", x[1]);
      const std::string divisor =
          source_.define(name, fmt::format("{} ? ({})(1) : {}", is_special, name, x[1]));
      if (op == Op::Remainder) return fmt::format("{} % {}", x[0], divisor);
      return fmt::format("{} ? {} : {} / {}", is_special, integer_text(Op::Multiply, lanes, x), x[0],
                         divisor);
    }
    default: return wrapped(fmt::format("{} {} {}", bits(0), infix_of(op), bits(1)));
  }
}

Code Printer::arithmetic(Op op, Scalar type, Scalar operand, const std::vector<Code>& args) {
  if (op == Op::Select && (args[0].text == "true" || args[0].text == "false")) {
    return args[args[0].text == "true" ? 1 : 2];
  }
  const Form form = joint_form(args);
  const int lanes = lanes_of(form);
  std::vector<std::string> x;
  for (const Code& arg : args) x.push_back(lanes == 1 ? arg.text : widened(arg, operand));

  if (ir::is_comparison(op)) {
    const std::string comparison = fmt::format("{} {} {}", x[0], infix_of(op), x[1]);
    return define(type, form, operand == Scalar::Float64 ? as_bool(comparison, lanes) : comparison);
  }
  if (op == Op::Select) {
    const bool needs_wide_mask = args[0].form == Form::Vector && type == Scalar::Float64;
    const std::string mask =
        needs_wide_mask ? fmt::format("convert_long{}({})", lanes, args[0].text) : args[0].text;
    return define(type, form, fmt::format("{} ? {} : {}", mask, x[1], x[2]));
  }
  if (op == Op::Cast || op >= Op::HighBits)
    return define(type, form, conversion_text(op, type, operand, lanes, x[0]));
  return define(type, form,
                type == Scalar::Int32 ? integer_text(op, lanes, x) : real_text(op, type, lanes, x));
}

}  // namespace pinion::kernels
