#include <algorithm>
#include <bit>

#include "lowering/lower.hpp"
#include "passes/passes.hpp"

namespace pinion::compiler {
namespace {

using kernels::Kernel;
using kernels::Schedule;

constexpr std::int64_t gpu_lanes = 4;
constexpr std::int64_t gpu_group_size = 256;
/// A CPU work-item's share: long enough to hide its start, short enough to balance the cores.
constexpr std::int64_t cpu_points_per_item = 1 << 14;

std::int32_t power_of_two_below(std::int64_t a, std::int64_t b) {
  return static_cast<std::int32_t>(std::bit_floor(static_cast<std::uint64_t>(std::min(a, b))));
}

void shape_for_device(Kernel& kernel, const plan::Target& target) {
  Schedule& schedule = kernel.schedule;
  const bool is_tree = schedule.scheme == kernels::Scheme::Tree;
  const std::int64_t row = (is_tree ? kernel.reduction->extents : kernel.domain).extents().back();
  if (!target.cpu_schedules) {
    // Vectors help a GPU only once it has enough work-items without them.
    const bool is_large = kernel.extents().count() >= gpu_group_size * gpu_lanes * target.compute_units;
    schedule.lanes = schedule.columns = power_of_two_below(is_large || is_tree ? gpu_lanes : 1, row);
    schedule.group_columns = power_of_two_below(gpu_group_size, target.max_group_size);
    return;
  }
  schedule.lanes = power_of_two_below(target.vector_lanes, row);
  if (is_tree) return;
  const std::int64_t terms = kernel.reduction ? kernel.reduction->extents.count() : 1;
  const std::int64_t points = std::max<std::int64_t>(1, cpu_points_per_item / terms);
  schedule.columns = static_cast<std::int32_t>(round_up(std::min(row, points), schedule.lanes));
  schedule.rows = static_cast<std::int32_t>(divide_up(points, schedule.columns));
}

/// Prints every kernel, and lets launches of equal ones share a record.
void print_kernels(Compilation& compilation) {
  plan::Plan& plan = compilation.plan;
  std::map<std::string_view, std::uint32_t> first;
  for (kernels::Record& record : plan.kernels) {
    record.kernel.schedule.maths_lanes = plan.target.maths_lanes;
    record = kernels::lower(std::move(record.kernel));
  }
  for (plan::Section& section : plan.sections) {
    for (plan::Launch& launch : section) {
      const kernels::Record& record = plan.kernels[launch.kernel];
      const std::uint32_t twin = first.try_emplace(record.source, launch.kernel).first->second;
      if (plan.kernels[twin].kernel == record.kernel) launch.kernel = twin;
    }
  }
  compilation.drop_unused();
}

}  // namespace

void schedule(Compilation& compilation) {
  for (kernels::Record& record : compilation.plan.kernels) {
    if (!record.kernel.schedule.is_stencil()) shape_for_device(record.kernel, compilation.plan.target);
  }
  print_kernels(compilation);
}

void schedule_plainly(Compilation& compilation) { print_kernels(compilation); }

}  // namespace pinion::compiler
