#include <algorithm>
#include <bit>
#include <numeric>

#include "costs/workload.hpp"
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

constexpr std::int64_t gpu_patch_columns = 4;
constexpr std::int64_t cpu_patch_rows = 256;
constexpr std::int64_t cpu_patch_columns = 16;
constexpr std::int64_t floats_per_cache_line = 16;
constexpr std::uint64_t cpu_cache_bytes = 8 << 20;
constexpr double gpu_cache_bytes = 32 << 20;
constexpr std::int64_t gpu_groups_per_unit = 8;
constexpr std::int64_t fewest_scatter_terms = 2048;

std::int32_t power_of_two_below(std::int64_t a, std::int64_t b) {
  return static_cast<std::int32_t>(std::bit_floor(static_cast<std::uint64_t>(std::min(a, b))));
}

/// The loads that run along their registers' rows as the kernel moves along its own, and those that do so as
/// it moves down.
struct Directions {
  explicit Directions(const Kernel& kernel) {
    const std::size_t last = kernel.domain.rank() - 1;
    std::vector<bool> moves_along;
    std::vector<bool> moves_down;
    for (const ir::Instruction& code : kernel.body.code) {
      const auto follows = [&](const std::vector<bool>& moves) {
        return std::ranges::any_of(code.args, [&](ir::Value arg) { return moves[arg]; });
      };
      if (code.op == ir::Op::Load && follows(moves_along)) {
        if (moves_along[code.args.back()]) {
          ++along;
        } else if (moves_down[code.args.back()]) {
          ++down;
        }
      }
      const bool is_index = code.type == ir::Scalar::Index;
      moves_along.push_back(ir::is_axis(code, last) || (is_index && follows(moves_along)));
      moves_down.push_back(ir::is_axis(code, last - 1) || (is_index && follows(moves_down)));
    }
  }

  int along = 0;
  int down = 0;
};

void shape_map(Kernel& kernel, const plan::Target& target) {
  Schedule& schedule = kernel.schedule;
  const std::int64_t row = kernel.domain.extents().back();
  const Directions loads(kernel);
  const bool is_patch = loads.down > 0;
  if (!target.cpu_schedules) {
    schedule.columns = schedule.lanes;
    if (!is_patch) return;
    schedule.group_rows =
        schedule.group_columns / power_of_two_below(gpu_patch_columns, schedule.group_columns);
    schedule.group_columns /= schedule.group_rows;
    return;
  }
  const std::int64_t terms = kernel.reduction ? kernel.reduction->extents.count() : 1;
  const std::int64_t points = std::max<std::int64_t>(1, cpu_points_per_item / terms);
  schedule.columns = static_cast<std::int32_t>(
      round_up(std::min({row, points, is_patch ? cpu_patch_columns : row}), schedule.lanes));
  schedule.rows = static_cast<std::int32_t>(is_patch ? cpu_patch_rows : divide_up(points, schedule.columns));
  schedule.turns = loads.down > loads.along && !kernel.reduction && schedule.lanes > 1 &&
                   kernel.body.code.size() <= kernels::max_turned_instructions;
  const bool is_stencil = loads.along > 2 * std::ssize(kernel.inputs);
  schedule.exceeds_cache = (schedule.turns ? schedule.lanes >= floats_per_cache_line : is_stencil) &&
                           kernel.outputs[0].bytes() > cpu_cache_bytes;
}

void shape_tree(Kernel& kernel, const plan::Target& target) {
  const MapWorkload work(kernel);
  kernel.schedule.exceeds_cache = target.cpu_schedules && work.bytes > 2 * cpu_cache_bytes &&
                                  work.loaded_rows > std::ssize(kernel.inputs);
}

void shape_scan(Kernel& kernel, const plan::Target& target) {
  Schedule& schedule = kernel.schedule;
  const std::int64_t row = kernel.domain.extents().back();
  const bool is_along_rows = kernel.reduction->axis + 1 == kernel.domain.rank();
  if (!is_along_rows)
    schedule.lanes = target.cpu_schedules ? static_cast<std::int32_t>(std::gcd(row, schedule.lanes)) : 1;
  schedule.columns = schedule.lanes;
  if (target.cpu_schedules) {
    const std::int64_t most = power_of_two_below(kernels::max_scan_numbers / kernel.stores.size(),
                                                 divide_up(row, target.compute_units));
    if (!is_along_rows)
      schedule.columns = static_cast<std::int32_t>(std::max<std::int64_t>(most, schedule.lanes));
    return;
  }
  const std::int64_t runs =
      divide_up(std::min(kernel.domain[kernel.reduction->axis], kernel.reduction->segment), ir::scan::run);
  // Along rows a small group waits least at its barriers; across them a wide one reads whole cache lines.
  const std::int32_t size = is_along_rows ? std::min(schedule.group_columns, 64) : schedule.group_columns;
  schedule.group_rows = power_of_two_below(std::min<std::int64_t>(runs, is_along_rows ? size : 16), size);
  schedule.group_columns = size / schedule.group_rows;
}

void shape_scatter(Kernel& kernel, const plan::Target& target) {
  Schedule& schedule = kernel.schedule;
  std::int64_t totals = 0;
  for (const kernels::Register& output : kernel.outputs) totals += output.padded_count();
  const std::int64_t terms = kernel.reduction->extents.count();
  // Totals of its own pay only if a group has several terms for each.
  const std::int64_t groups =
      std::min(target.compute_units * (target.cpu_schedules ? 1 : gpu_groups_per_unit),
               terms / std::max(4 * totals, fewest_scatter_terms));
  schedule.has_own_totals = groups > 1 && totals * 4 <= target.local_bytes;
  // A CPU's atomics cost more than its other cores would gain.
  const std::int64_t sharing =
      target.cpu_schedules ? 1 : std::min<std::int64_t>(divide_up(terms, fewest_scatter_terms), 1 << 20);
  schedule.groups = static_cast<std::int32_t>(schedule.has_own_totals ? groups : sharing);
}

void shape_for_device(Kernel& kernel, const plan::Target& target) {
  Schedule& schedule = kernel.schedule;
  // Vectors help a GPU only once it has enough work-items without them.
  const bool is_large = kernel.extents().count() >= gpu_group_size * gpu_lanes * target.compute_units;
  const std::int64_t lanes = is_large || schedule.scheme == kernels::Scheme::Tree ? gpu_lanes : 1;
  schedule.lanes = power_of_two_below(target.cpu_schedules ? target.vector_lanes : lanes,
                                      kernel.spread_axes().extents().back());
  if (!target.cpu_schedules)
    schedule.group_columns = power_of_two_below(gpu_group_size, target.max_group_size) / schedule.group_rows;
  if (schedule.scheme == kernels::Scheme::Map) shape_map(kernel, target);
  if (schedule.scheme == kernels::Scheme::Tree) shape_tree(kernel, target);
  if (schedule.scheme == kernels::Scheme::Scan) shape_scan(kernel, target);
  if (schedule.scheme == kernels::Scheme::Scatter) shape_scatter(kernel, target);
}

/// Of two launches that each move more than the cache holds, the second runs backwards.
void alternate_directions(plan::Plan& plan, const plan::Section& section) {
  bool backwards = false;
  for (const plan::Launch& launch : section) {
    if (launch.call) continue;
    Kernel& kernel = plan.kernels[launch.kernel].kernel;
    if (MapWorkload(kernel).bytes < gpu_cache_bytes) continue;
    kernel.schedule.backwards =
        backwards && (kernel.schedule.scheme == kernels::Scheme::Map || kernel.schedule.spreads_terms());
    backwards = !kernel.schedule.backwards;
  }
}

/// Prints every kernel, and lets launches of equal ones share a record.
void print_kernels(Compilation& compilation) {
  plan::Plan& plan = compilation.plan;
  compilation.drop_unused();
  std::map<std::string_view, std::uint32_t> first;
  for (kernels::Record& record : plan.kernels) {
    record.kernel.schedule.maths_lanes = plan.target.maths_lanes;
    record = kernels::lower(std::move(record.kernel));
  }
  for (plan::Section& section : plan.sections) {
    for (plan::Launch& launch : section) {
      if (launch.call) continue;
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
  for (const plan::Section& section : compilation.plan.sections) {
    if (!compilation.plan.target.cpu_schedules) alternate_directions(compilation.plan, section);
  }
  print_kernels(compilation);
}

void schedule_plainly(Compilation& compilation) { print_kernels(compilation); }

}  // namespace pinion::compiler
