#include "lowering/lower.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "lowering/vector_body.hpp"
#include "stencil/tile_shape.hpp"

namespace pinion::kernels {
namespace {

/// 32-bit indices are faster. The margin below 2^31 leaves room for halos, padding and partial groups.
bool needs_wide_indices(const Kernel& kernel) {
  constexpr std::int64_t limit = std::int64_t{1} << 30;
  const auto is_large = [](const Register& reg) { return reg.padded_count() > limit; };
  const std::vector<ir::Range> ranges = ir::index_ranges(kernel.body, ir::whole_axes(kernel.extents()));
  const auto is_wide = [&](const ir::Instruction& instruction) {
    const ir::Op op = instruction.op;
    if (op == ir::Op::Affine) return ir::affine_bound(instruction, ranges) > limit;
    return (op == ir::Op::Fold || op == ir::Op::Inside || op == ir::Op::Quotient || op == ir::Op::ToIndex) &&
           std::ranges::any_of(instruction.data,
                               [&](std::int64_t number) { return std::abs(number) > limit; });
  };
  const auto& reduction = kernel.reduction;
  return std::ranges::any_of(kernel.inputs, is_large) || std::ranges::any_of(kernel.outputs, is_large) ||
         (reduction && reduction->extents.rank() > 0 && ir::tree::padded_count(reduction->extents) > limit) ||
         (reduction && reduction->segment > limit) || std::ranges::any_of(kernel.body.code, is_wide);
}

std::vector<std::string> parameters(const Kernel& kernel) {
  std::vector<std::string> list;
  const auto add = [&](const std::vector<Register>& registers, const char* qualifier, const char* name) {
    for (std::size_t k = 0; k < registers.size(); ++k) {
      list.push_back(
          fmt::format("global {}{}* restrict {}{}", qualifier, stored_name(registers[k].element), name, k));
    }
  };
  add(kernel.inputs, "const ", "in");
  add(kernel.outputs, "", "out");
  if (kernel.schedule.is_stencil()) list.insert(list.end(), {"const int steps", "const int upwards"});
  return list;
}

Geometry lower_function(Source& source, const Kernel& kernel) {
  // NVIDIA's compiler ignores a limit on registers when it is told the group's size.
  if (kernel.schedule.registers == 0)
    source.line("__attribute__((reqd_work_group_size({}, 1, 1)))", kernel.schedule.group_size());
  const auto function =
      source.block("kernel void {}({})", entry_name(kernel), fmt::join(parameters(kernel), ", "));
  if (!kernel.schedule.is_stencil()) print_invariants(source, kernel);
  switch (kernel.schedule.scheme) {
    case Scheme::Tree: return lower_tree(source, kernel);
    case Scheme::Scan: return lower_scan(source, kernel);
    case Scheme::Scatter: return lower_scatter(source, kernel);
    case Scheme::Tile: return lower_tile(source, kernel);
    case Scheme::Stream: return lower_stream(source, kernel);
    case Scheme::Strip: return lower_strip(source, kernel);
    default: return lower_map(source, kernel);
  }
}

}  // namespace

Record lower(Kernel kernel) {
  Source source;
  source.line("#pragma OPENCL FP_CONTRACT OFF");
  if (kernel.uses_float64()) source.line("#pragma OPENCL EXTENSION cl_khr_fp64 : enable");
  const Schedule& schedule = kernel.schedule;
  // With restrict, PoCL's loop over a group's work-items can get a load from a table wrong.
  // It would also let a driver move a stream's loads out of their order.
  if (schedule.scheme == Scheme::Stream)
    source.line("#define restrict");
  else if (schedule.group_size() > 1)
    source.line("#ifdef POCL_DEVICE_ADDRESS_BITS\n#define restrict\n#endif");
  declare_types(source, kernel, needs_wide_indices(kernel) ? "long" : "int",
                schedule.has_blocks() ? block_lanes(schedule) : schedule.lanes);
  const Geometry geometry = lower_function(source, kernel);
  return {std::move(kernel), geometry, source.text()};
}

}  // namespace pinion::kernels
