#include "lowering/printer.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace pinion::kernels {

using ir::Op;
using ir::Scalar;

Form joint_form(const std::vector<Code>& args) {
  const auto is_uniform = [](const Code& code) { return code.form == Form::Uniform; };
  return std::ranges::all_of(args, is_uniform) ? Form::Uniform : Form::Vector;
}

std::string as_bool(const std::string& comparison, int lanes) {
  return lanes == 1 ? comparison : fmt::format("convert_int{}({})", lanes, comparison);
}

Printer::Printer(Source& source, const Kernel& kernel, const std::vector<ir::Range>& axes, Runs runs)
    : source_(source),
      kernel_(kernel),
      lanes_(kernel.schedule.lanes),
      runs_(runs),
      ranges_(ir::index_ranges(kernel.body, axes)) {}

Code Printer::define(Scalar type, Form form, const std::string& value) {
  return {source_.define(type_name(type, lanes_of(form)), value), form};
}

std::string Printer::read_lanes(std::uint32_t input, const Code& offset) const {
  const Element element = kernel_.inputs[input].element;
  const auto read = [&](int count, const std::string& at, std::int64_t by, bool aligned) {
    return read_text(element, count, fmt::format("in{} + ({} + {})", input, at, by), aligned);
  };
  const Scalar type = ir::scalar_of(element);
  std::vector<std::string> numbers(lanes_);
  if (offset.form == Form::Uniform) return widened({read(1, offset.text, 0, true)}, type);
  if (offset.form == Form::Vector) {
    for (int lane = 0; lane < lanes_; ++lane)
      numbers[lane] = read(1, lane_of(offset.text, lane, lanes_), 0, true);
    return vector_of(type, numbers);
  }
  // A GPU splits a vector that is not aligned into scalars.
  const bool prefers_aligned = kernel_.schedule.group_size() > 1 && offset.modulus % lanes_ == 0;
  if (offset.offsets == ramp("", lanes_).offsets && (offset.is_multiple_of(lanes_) || !prefers_aligned))
    return read(lanes_, offset.text, 0, offset.is_multiple_of(lanes_));

  // Other patterns pick from the few vectors that cover them. A driver reads each of those once.
  const auto [low, high] = std::ranges::minmax(offset.offsets);
  const auto aligned_width = static_cast<int>(std::gcd(offset.modulus, std::int64_t{lanes_}));
  const bool is_run = high - low + 1 == lanes_ && aligned_width < lanes_;
  const int width = is_run ? lanes_ : aligned_width;
  const std::int64_t phase = is_run ? -low : modulo(offset.residue, width);
  const bool is_near = high - low < std::int64_t{4} * lanes_;
  for (int lane = 0; lane < lanes_; ++lane) {
    const std::int64_t by = offset.offsets[lane];
    const auto within = static_cast<int>(modulo(phase + by, width));
    numbers[lane] = is_near
                        ? lane_of("(" + read(width, offset.text, by - within, !is_run) + ")", within, width)
                        : read(1, offset.text, by, true);
  }
  return vector_of(type, numbers);
}

Code Printer::load(std::uint32_t input, const Code& offset) {
  const Element element = kernel_.inputs[input].element;
  const Scalar type = ir::scalar_of(element);
  if (offset.form == Form::Uniform)
    return define(type, Form::Uniform,
                  read_text(element, 1, fmt::format("in{} + {}", input, offset.text), true));
  const std::string any = read_lanes(input, offset);
  return define(type, Form::Vector,
                offset.usually
                    ? fmt::format("{} ? {} : {}", offset.when, read_lanes(input, *offset.usually), any)
                    : any);
}

Code Printer::print(ir::Value value, const std::vector<Code>& args) {
  const ir::Instruction& instruction = kernel_.body[value];
  const auto& data = instruction.data;
  switch (instruction.op) {
    case Op::Literal: return {literal_text(instruction.type, std::bit_cast<double>(data[0]))};
    case Op::Affine: return affine(args, data);
    case Op::Fold: return fold(args[0], ranges_[instruction.args[0]], data[0], static_cast<Border>(data[1]));
    case Op::Inside: return inside(args[0], ranges_[instruction.args[0]], data[0]);
    case Op::Quotient: return quotient(args[0], ranges_[instruction.args[0]], data[0]);
    case Op::ToIndex: return to_index(args[0], ranges_[value]);
    case Op::Load: {
      std::vector<std::int64_t> strides = kernel_.inputs[data[0]].strides();
      strides.push_back(0);
      return load(static_cast<std::uint32_t>(data[0]), affine(args, strides));
    }
    case Op::Neighbour: return args[0];
    default:
      return arithmetic(instruction.op, instruction.type, kernel_.body[instruction.args.back()].type, args);
  }
}

}  // namespace pinion::kernels
