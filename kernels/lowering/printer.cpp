#include "lowering/printer.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace pinion::kernels {
namespace {

using ir::Op;
using ir::Scalar;

Form joint_form(const std::vector<Code>& args) {
  const auto is_uniform = [](const Code& code) { return code.form == Form::Uniform; };
  return std::ranges::all_of(args, is_uniform) ? Form::Uniform : Form::Vector;
}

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
  return fmt::format("({})({})", type_name(type, lanes), fmt::join(calls, ", "));
}

/// Comparing vectors gives integers as wide as the operands; ours are always 32 bits.
std::string as_bool(const std::string& comparison, int lanes) {
  return lanes == 1 ? comparison : fmt::format("convert_int{}({})", lanes, comparison);
}

}  // namespace

std::string type_name(Scalar type, int lanes) {
  const std::string width = lanes == 1 ? "" : std::to_string(lanes);
  switch (type) {
    case Scalar::Bool: return lanes == 1 ? "bool" : "int" + width;
    case Scalar::Index: return "idx" + width;
    case Scalar::Float32: return "float" + width;
    default: return "double" + width;
  }
}

std::string literal_text(Scalar type, double number) {
  if (type == Scalar::Bool) return number == 0 ? "false" : "true";
  if (type == Scalar::Float64) {
    return fmt::format("as_double({:#x}ul /* {} */)", std::bit_cast<std::uint64_t>(number), number);
  }
  const auto narrow = static_cast<float>(number);
  return fmt::format("as_float({:#x}u /* {} */)", std::bit_cast<std::uint32_t>(narrow), narrow);
}

std::string lane_of(const std::string& vector, int lane, int lanes) {
  return lanes == 1 ? vector : fmt::format("{}.s{:x}", vector, lane);
}

std::string memory_text(const char* space, Scalar type, int lanes, const std::string& pointer, bool aligned) {
  if (lanes == 1) return fmt::format("*({})", pointer);
  if (aligned) return fmt::format("*({} {}*)({})", space, type_name(type, lanes), pointer);
  return fmt::format("(({} loose_{}*)({}))->lanes", space, type_name(type, lanes), pointer);
}

void declare_types(Source& source, const Kernel& kernel, const char* index_type, int lanes) {
  source.line("typedef {} idx;", index_type);
  if (lanes == 1) return;
  source.line("typedef {0}{1} idx{1};", index_type, lanes);
  // PoCL turns vloadn into scalar loads, which costs a stencil most of its speed.
  for (const Scalar type : {Scalar::Float32, Scalar::Float64}) {
    if (type == Scalar::Float64 && !kernel.uses_float64()) continue;
    source.line("typedef struct __attribute__((packed, aligned({0}))) {{ {1} lanes; }} loose_{1};",
                ir::size_of(type), type_name(type, lanes));
  }
}

Printer::Printer(Source& source, const Kernel& kernel, const std::vector<ir::Range>& axes)
    : source_(source),
      kernel_(kernel),
      lanes_(kernel.schedule.lanes),
      ranges_(ir::index_ranges(kernel.body, axes)) {}

Code Printer::define(Scalar type, Form form, const std::string& value) {
  return {source_.define(type_name(type, lanes_of(form)), value), form};
}

std::string Printer::widened(const Code& code, Scalar type) const {
  if (lanes_ == 1 || code.form == Form::Vector) return code.text;
  const std::string vector = type_name(type, lanes_);
  if (code.form == Form::Uniform) return fmt::format("({})({})", vector, code.text);
  std::vector<int> steps(lanes_);
  std::iota(steps.begin(), steps.end(), 0);
  return fmt::format("({} + ({})({}))", code.text, vector, fmt::join(steps, ", "));
}

Code Printer::affine(const std::vector<Code>& terms, const std::vector<std::int64_t>& data) {
  if (terms.empty()) return {fmt::format("({})", data.back())};
  Form form = Form::Uniform;
  for (std::size_t k = 0; k < terms.size(); ++k) {
    if (terms[k].form == Form::Uniform) continue;
    const bool stays_ramp = terms[k].is_ramp() && data[k] == 1 && form == Form::Uniform;
    form = stays_ramp ? Form::Ramp : Form::Vector;
  }
  if (form == Form::Ramp && terms.size() == 1 && data.back() % lanes_ == 0) form = terms[0].form;
  std::vector<std::string> parts;
  for (std::size_t k = 0; k < terms.size(); ++k) {
    const std::string term = form == Form::Vector ? widened(terms[k], Scalar::Index) : terms[k].text;
    parts.push_back(data[k] == 1 ? term : fmt::format("{} * (idx){}", term, data[k]));
  }
  if (data.back() != 0) parts.push_back(fmt::format("(idx){}", data.back()));
  return define(Scalar::Index, form, fmt::to_string(fmt::join(parts, " + ")));
}

Code Printer::offset(const Code& index, const std::string& by) {
  const Form form = index.is_ramp() ? Form::Ramp : index.form;
  return define(Scalar::Index, form, fmt::format("{} + (idx)({})", index.text, by));
}

Code Printer::fold(const Code& index, ir::Range range, std::int64_t extent, Border border) {
  if (range.within(extent)) return index;
  if (extent == 1) return {"0"};
  if (border == Border::Zero) border = Border::Clamp;
  const Form form = joint_form({index});
  const auto number = [&](std::int64_t value) {
    return fmt::format("({})({})", type_name(Scalar::Index, lanes_of(form)), value);
  };
  std::string at =
      form == Form::Uniform ? index.text : define(Scalar::Index, form, widened(index, Scalar::Index)).text;
  const auto replace = [&](const std::string& when, const std::string& by) {
    at = define(Scalar::Index, form, fmt::format("{} ? {} : {}", when, by, at)).text;
  };
  const auto below_zero = [&] { return fmt::format("{} < {}", at, number(0)); };
  const auto beyond = [&](std::int64_t end) { return fmt::format("{} >= {}", at, number(end)); };

  const std::int64_t period = border == Border::Cyclic ? extent : 2 * (extent - 1);
  if (border == Border::Mirror && range.low < 0) {
    replace(below_zero(), "-" + at);
    range = {0, std::max(-range.low, range.high)};
  }
  if (border != Border::Clamp && (range.low < -period || range.high >= 2 * period)) {
    at = define(Scalar::Index, form, fmt::format("{} % {}", at, number(period))).text;
    range = {range.low < 0 ? 1 - period : 0, period - 1};
  }
  if (border == Border::Clamp) {
    if (range.low < 0) replace(below_zero(), number(0));
    if (range.high >= extent) replace(beyond(extent), number(extent - 1));
    return {at, form};
  }
  if (range.low < 0) replace(below_zero(), fmt::format("{} + {}", at, number(period)));
  if (range.high >= period) replace(beyond(period), fmt::format("{} - {}", at, number(period)));
  if (border == Border::Mirror && range.high >= extent) {
    replace(beyond(extent), fmt::format("{} - {}", number(period), at));
  }
  return {at, form};
}

Code Printer::inside(const Code& index, ir::Range range, std::int64_t extent) {
  if (range.within(extent) || range.outside(extent)) return {range.within(extent) ? "true" : "false"};
  const Form form = joint_form({index});
  const std::string at = form == Form::Uniform ? index.text : widened(index, Scalar::Index);
  std::vector<std::string> tests;
  if (range.low < 0) tests.push_back(fmt::format("({} >= (idx)0)", at));
  if (range.high >= extent) tests.push_back(fmt::format("({} < (idx){})", at, extent));
  return define(Scalar::Bool, form, as_bool(fmt::to_string(fmt::join(tests, " & ")), lanes_of(form)));
}

Code Printer::load(std::uint32_t input, const Code& offset) {
  const Scalar type = ir::scalar_of(kernel_.inputs[input].element);
  if (offset.form == Form::Uniform)
    return define(type, Form::Uniform, fmt::format("in{}[{}]", input, offset.text));
  if (offset.is_ramp()) {
    const std::string pointer = fmt::format("in{} + {}", input, offset.text);
    return define(type, Form::Vector,
                  memory_text("global", type, lanes_, pointer, offset.form == Form::AlignedRamp));
  }
  std::vector<std::string> numbers;
  for (int lane = 0; lane < lanes_; ++lane) {
    numbers.push_back(fmt::format("in{}[{}]", input, lane_of(offset.text, lane, lanes_)));
  }
  return define(type, Form::Vector,
                fmt::format("({})({})", type_name(type, lanes_), fmt::join(numbers, ", ")));
}

Code Printer::load_at(std::uint32_t input, const std::vector<Code>& indices) {
  const Register& from = kernel_.inputs[input];
  std::vector<std::int64_t> strides = from.strides();
  strides.push_back(0);
  Code offset = affine(indices, strides);
  if (offset.is_ramp()) {
    const bool aligned = indices.back().form == Form::AlignedRamp && from.rows_align_to(lanes_);
    offset.form = aligned ? Form::AlignedRamp : Form::Ramp;
  }
  return load(input, offset);
}

std::string Printer::mask_for(const std::string& condition, Scalar type, int lanes) const {
  return lanes > 1 && type == Scalar::Float64 ? fmt::format("convert_long{}({})", lanes, condition)
                                              : condition;
}

std::string Printer::inexact_call(Op op, Scalar type, int lanes, std::vector<std::string> args) const {
  const int width = std::max(lanes, kernel_.schedule.maths_lanes);
  if (width == lanes) return fmt::format("{}({})", ir::traits(op).name, fmt::join(args, ", "));
  for (std::string& arg : args) {
    arg = fmt::format("({})({})", type_name(type, width), fmt::join(std::vector(width / lanes, arg), ", "));
  }
  return fmt::format("{}({}).s{}", ir::traits(op).name, fmt::join(args, ", "),
                     std::string_view("01234567").substr(0, lanes));
}

Code Printer::arithmetic(Op op, Scalar type, Scalar operand, const std::vector<Code>& args) {
  if (op == Op::Select && (args[0].text == "true" || args[0].text == "false")) {
    return args[args[0].text == "true" ? 1 : 2];
  }
  const Form form = joint_form(args);
  const int lanes = lanes_of(form);
  std::vector<std::string> x;
  for (const Code& arg : args) x.push_back(lanes == 1 ? arg.text : widened(arg, operand));

  const auto text = [&]() -> std::string {
    if (const char* infix = infix_of(op)) {
      const std::string operation = fmt::format("{} {} {}", x[0], infix, x[1]);
      return ir::is_comparison(op) ? as_bool(operation, lanes) : operation;
    }
    switch (op) {
      case Op::Cast: return fmt::format("convert_{}({})", type_name(type, lanes), x[0]);
      case Op::Negate: return "-" + x[0];
      case Op::Select:
        return fmt::format("{} ? {} : {}", mask_for(args[0].text, type, lanes_of(args[0].form)), x[1], x[2]);
      case Op::Remainder:
      case Op::Pow:
      case Op::Sin:
      case Op::Cos:
      case Op::Tan: return lane_by_lane(op, type, lanes, x);
      case Op::Min: return fmt::format("({0} < {1}) | ({0} != {0}) ? {0} : {1}", x[0], x[1]);
      case Op::Max: return fmt::format("({0} > {1}) | ({0} != {0}) ? {0} : {1}", x[0], x[1]);
      default:
        if (!ir::traits(op).exact) return inexact_call(op, type, lanes, x);
        return fmt::format("{}({})", ir::traits(op).name, fmt::join(x, ", "));
    }
  };
  return define(type, form, text());
}

Code Printer::print(ir::Value value, const std::vector<Code>& args) {
  const ir::Instruction& instruction = kernel_.body[value];
  const auto& data = instruction.data;
  switch (instruction.op) {
    case Op::Literal: return {literal_text(instruction.type, std::bit_cast<double>(data[0]))};
    case Op::Affine: return affine(args, data);
    case Op::Fold: return fold(args[0], ranges_[instruction.args[0]], data[0], static_cast<Border>(data[1]));
    case Op::Inside: return inside(args[0], ranges_[instruction.args[0]], data[0]);
    case Op::Load: return load_at(static_cast<std::uint32_t>(data[0]), args);
    case Op::Neighbour: return args[0];
    default:
      return arithmetic(instruction.op, instruction.type, kernel_.body[instruction.args.back()].type, args);
  }
}

}  // namespace pinion::kernels
