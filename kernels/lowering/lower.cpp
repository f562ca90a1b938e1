#include "lowering/lower.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "lowering/printer.hpp"
#include "lowering/stencil.hpp"

namespace pinion::kernels {
namespace {

/// 32-bit indices are faster. The margin below 2^31 leaves room for halos, padding and partial groups.
bool needs_wide_indices(const Kernel& kernel) {
  constexpr std::int64_t limit = std::int64_t{1} << 30;
  const auto is_large = [](const Register& reg) { return reg.padded_count() > limit; };
  const auto is_wide = [](ir::Range range) { return range.low < -limit || range.high > limit; };
  return std::ranges::any_of(kernel.inputs, is_large) || std::ranges::any_of(kernel.outputs, is_large) ||
         (kernel.reduction && ir::tree::padded_count(kernel.reduction->extents) > limit) ||
         std::ranges::any_of(ir::index_ranges(kernel.body, ir::whole_axes(kernel.extents())), is_wide);
}

std::vector<std::string> parameters(const Kernel& kernel) {
  std::vector<std::string> list;
  const auto add = [&](const std::vector<Register>& registers, const char* qualifier, const char* name) {
    for (std::size_t k = 0; k < registers.size(); ++k) {
      list.push_back(fmt::format("global {}{}* restrict {}{}", qualifier,
                                 type_name(ir::scalar_of(registers[k].element)), name, k));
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
  switch (kernel.schedule.scheme) {
    case Scheme::Tree: return lower_tree(source, kernel);
    case Scheme::Tile: return lower_tile(source, kernel);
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
  declare_types(source, kernel, needs_wide_indices(kernel) ? "long" : "int",
                schedule.scheme == Scheme::Tile ? tile_access_lanes(schedule) : schedule.lanes);
  const Geometry geometry = lower_function(source, kernel);
  return {std::move(kernel), geometry, source.text()};
}

}  // namespace pinion::kernels
