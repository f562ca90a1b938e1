#include "lowering/vector_body.hpp"

#include <algorithm>

#include "stencil/interior.hpp"

namespace pinion::kernels {

namespace {

using ir::Op;

/// Which values are the same at every point.
std::vector<bool> invariant_values(const ir::Expression& body) {
  std::vector<bool> is_invariant;
  for (const auto& [op, type, args, data] : body.code)
    is_invariant.push_back(op != Op::Axis &&
                           std::ranges::all_of(args, [&](ir::Value arg) { return is_invariant[arg]; }));
  return is_invariant;
}

/// A driver does not move divisions and functions out of a lone work-item's loops.
bool is_worth_hoisting(const Kernel& kernel, const ir::Instruction& instruction) {
  return kernel.schedule.group_size() == 1 && ir::is_number(instruction.type) &&
         ir::traits(instruction.op).cost >= ir::traits(Op::Divide).cost;
}

std::vector<Code> codes_of(const std::vector<Code>& codes, const std::vector<ir::Value>& values) {
  std::vector<Code> chosen;
  for (const ir::Value value : values) chosen.push_back(codes[value]);
  return chosen;
}

}  // namespace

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

void print_invariants(Source& source, const Kernel& kernel) {
  const std::vector<bool> is_invariant = invariant_values(kernel.body);
  const auto is_hoisted = [&](ir::Value value) {
    return is_invariant[value] && is_worth_hoisting(kernel, kernel.body[value]);
  };
  std::vector<Code> codes(kernel.body.code.size());
  auto end = static_cast<ir::Value>(codes.size());
  while (end > 0 && !is_hoisted(end - 1)) --end;
  Printer printer(source, kernel, ir::whole_axes(kernel.extents()));
  for (ir::Value value = 0; value < end; ++value) {
    if (is_invariant[value]) codes[value] = printer.print(value, codes_of(codes, kernel.body[value].args));
    if (is_hoisted(value))
      source.line("{} hoisted{} = {};", type_name(kernel.body[value].type), value, codes[value].text);
  }
}

std::vector<Code> print_body(Printer& printer, const Kernel& kernel, const std::vector<Code>& axes) {
  const std::vector<bool> is_invariant = invariant_values(kernel.body);
  std::vector<Code> codes;
  for (ir::Value value = 0; value < kernel.body.code.size(); ++value) {
    const ir::Instruction& instruction = kernel.body[value];
    if (instruction.op == Op::Axis) {
      codes.push_back(axes[instruction.data[0]]);
    } else if (is_invariant[value] && is_worth_hoisting(kernel, instruction)) {
      codes.push_back({fmt::format("hoisted{}", value)});
    } else {
      codes.push_back(printer.print(value, codes_of(codes, instruction.args)));
    }
  }
  return codes_of(codes, kernel.body.results);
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
