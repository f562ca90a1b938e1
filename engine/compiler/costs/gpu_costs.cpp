#include <algorithm>
#include <cmath>

#include "costs/gpu.hpp"
#include "costs/workload.hpp"

namespace pinion::compiler {
namespace gpu {
namespace {

constexpr std::int64_t unit_registers = 65536;
constexpr std::int64_t unit_local_bytes = 227 << 10;
constexpr std::int64_t unit_work_items = 2048;
constexpr std::int64_t unit_groups = 32;
constexpr std::int64_t schedulers = 4;
/// For the rows that a map reads, most of which its neighbours read too.
constexpr double cache_bytes_per_second = 10.5e12 / 132;

std::vector<Estimate> stencils(const kernels::Kernel& kernel, const plan::Target& target,
                               const std::vector<int>& depths) {
  return kernel.domain[1] == 1 ? tiles(kernel, target, depths) : streams(kernel, target, depths);
}

double map_seconds(const kernels::Kernel& kernel, const plan::Target& target) {
  const MapWorkload work(kernel);
  // Neighbours along a row share their vectors of 4.
  const double loads = work.loaded_rows + (work.loads - work.loaded_rows) / 4;
  const double issuing = work.points * (work.arithmetic + access_cost * loads) /
                         (32 * warps_issued_per_cycle * cycles_per_second);
  const double from_cache =
      work.points * 4 * (work.loaded_rows + std::ssize(kernel.stores)) / cache_bytes_per_second;
  return launch_seconds +
         overlapped({work.bytes / bytes_per_second, from_cache, issuing}, 3) / target.compute_units;
}

}  // namespace

double overlapped(std::initializer_list<double> times, double degree) {
  double sum = 0;
  for (const double time : times) sum += std::pow(time, degree);
  return std::pow(sum, 1 / degree);
}

std::int64_t fit_group(kernels::Schedule& schedule, const kernels::Exchange& exchange, std::int64_t registers,
                       const plan::Target& target) {
  const std::int64_t local_limit = std::min<std::int64_t>(target.local_bytes, 48 << 10);
  schedule.double_buffered = true;
  schedule.double_buffered = exchange.local_bytes(schedule) <= local_limit;
  const std::int64_t local_bytes = exchange.local_bytes(schedule);
  if (schedule.group_size() > target.max_group_size || local_bytes > local_limit) return 0;
  // Each scheduler has its own registers.
  const std::int64_t warps = divide_up(schedule.group_size(), 32);
  const std::int64_t per_scheduler = unit_registers / schedulers / 32;
  const std::int64_t most_warps =
      per_scheduler / round_up(std::max<std::int64_t>(registers, 48), 8) * schedulers;
  const std::int64_t resident = std::min({most_warps / warps, unit_local_bytes / (local_bytes + 1024),
                                          unit_work_items / (32 * warps), unit_groups});
  if (target.has_nvidia_extras && resident > 0) {
    schedule.registers = static_cast<int>(
        std::min<std::int64_t>(255, per_scheduler / divide_up(resident * warps, schedulers) / 8 * 8));
  }
  return resident;
}

}  // namespace gpu

const CostModel gpu_costs{gpu::stencils, gpu::map_seconds};

}  // namespace pinion::compiler
