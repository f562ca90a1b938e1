#include "lowering/vector_body.hpp"

#include <algorithm>

#include "stencil/interior.hpp"

namespace pinion::kernels {

using ir::Op;

std::vector<Code> split_position(Source& source, const std::string& flat, const Shape& extents) {
  std::vector<Code> indices(extents.rank());
  std::int64_t stride = 1;
  for (std::size_t axis = extents.rank(); axis-- > 0; stride *= extents[axis]) {
    const std::string quotient = stride == 1 ? flat : fmt::format("{} / {}", flat, stride);
    indices[axis].text =
        source.define("idx", axis == 0 ? quotient : fmt::format("{} % {}", quotient, extents[axis]));
  }
  return indices;
}

std::string group_number(const Schedule& schedule, std::int64_t groups) {
  return schedule.backwards ? fmt::format("({} - (idx)get_group_id(0))", groups - 1) : "(idx)get_group_id(0)";
}

Shape leading_axes(const Shape& shape) { return std::vector(shape.begin(), shape.end() - 1); }

std::vector<Code> print_body(Printer& printer, const Kernel& kernel, const std::vector<Code>& axes) {
  std::vector<Code> codes;
  const auto codes_of = [&](const std::vector<ir::Value>& values) {
    std::vector<Code> chosen;
    for (const ir::Value value : values) chosen.push_back(codes[value]);
    return chosen;
  };
  for (ir::Value value = 0; value < kernel.body.code.size(); ++value) {
    const ir::Instruction& instruction = kernel.body[value];
    codes.push_back(instruction.op == Op::Axis ? axes[instruction.data[0]]
                                               : printer.print(value, codes_of(instruction.args)));
  }
  return codes_of(kernel.body.results);
}

void prefetch_rows(Source& source, const Kernel& kernel) {
  define_prefetch(source);
  source.line("const idx ahead = min(row + 2, (idx){});", leading_axes(kernel.spread_axes()).count() - 1);
  const auto prefetch = [&](const std::vector<Register>& registers, const char* name) {
    for (std::size_t k = 0; k < registers.size(); ++k) {
      if (registers[k].extents == kernel.spread_axes())
        source.line("PREFETCH({}{} + (ahead * {} + x));", name, k, registers[k].pitch());
    }
  };
  prefetch(kernel.inputs, "in");
  prefetch(kernel.outputs, "out");
}

void branch_on_vector(Source& source, const Kernel& kernel, std::size_t axis, std::int64_t end, Tail tail,
                      const std::function<void(Printer&, const Code& x, bool is_whole)>& emit) {
  const int lanes = kernel.schedule.lanes;
  const std::int64_t extent = kernel.extents()[axis];
  const Code x = ramp("x", lanes, lanes);
  const std::vector<ir::Range> axes = ir::whole_axes(kernel.extents());
  const auto emit_whole = [&](ir::Range range) {
    std::vector<ir::Range> narrowed = axes;
    narrowed[axis] = range;
    Printer printer(source, kernel, narrowed, Runs::MostlyWhole);
    emit(printer, x, true);
  };
  const auto emit_rest = [&](Runs runs) {
    Printer printer(source, kernel, axes, runs);
    if (round_up(end, lanes) == extent) return emit(printer, x, true);
    emit(printer,
         tail == Tail::StepsBack
             ? ramp(source.define("idx", fmt::format("min(x, (idx){})", extent - lanes)), lanes)
             : printer.fold(x, {0, round_up(end, lanes) - 1}, extent, Border::Clamp),
         false);
  };

  const std::optional<ir::Range> interior = interior_of(kernel, axis);
  if (lanes == 1 || !interior || round_up(interior->low, lanes) + lanes - 1 > interior->high)
    return emit_rest(Runs::MostlyWhole);
  if (*interior == ir::Range{0, round_up(end, lanes) - 1}) return emit_whole(*interior);
  {
    const auto whole = source.block("if (x >= {} && x <= {})", interior->low, interior->high - lanes + 1);
    emit_whole(*interior);
  }
  const auto rest = source.block("else");
  emit_rest(extent - (interior->high - interior->low) > std::int64_t{8} * lanes ? Runs::MostlyWhole
                                                                                : Runs::Broken);
}

void each_term_vector(Source& source, const Kernel& kernel, std::vector<Code> axes, const std::string& at,
                      const std::function<void(Printer&, const std::vector<Code>&, const Code&)>& emit) {
  const Shape& extents = kernel.reduction->extents;
  const std::int64_t row = ir::tree::padded_row(extents);
  const auto in_range = source.block("if ({} < {})", at, ir::tree::padded_count(extents));
  source.line("const idx row = {0} / {1}, x = {0} % {1};", at, row);
  if (kernel.schedule.exceeds_cache) prefetch_rows(source, kernel);
  for (Code& index : split_position(source, "row", leading_axes(extents))) axes.push_back(index);
  branch_on_vector(source, kernel, axes.size(), row, Tail::RepeatsLast,
                   [&](Printer& printer, const Code& x, bool is_whole) {
                     std::vector<Code> all_axes = axes;
                     all_axes.push_back(x);
                     const std::vector<Code> terms = print_body(printer, kernel, all_axes);
                     emit(printer, terms,
                          is_whole ? Code{"true"}
                                   : printer.inside(ramp("x", kernel.schedule.lanes), {0, row - 1},
                                                    extents.extents().back()));
                   });
}

}  // namespace pinion::kernels
