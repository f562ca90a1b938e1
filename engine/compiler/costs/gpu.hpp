#pragma once

#include <initializer_list>

#include "costs/cost_model.hpp"
#include "stencil/exchange.hpp"

/// What the models of a GPU's schemes share.
namespace pinion::compiler::gpu {

// One compute unit of an H100.
inline constexpr double cycles_per_second = 2e9;
inline constexpr double warps_issued_per_cycle = 4;
inline constexpr double bytes_per_second = 3e12 / 132;
inline constexpr double launch_seconds = 3.4e-6;

/// In instructions.
inline constexpr double access_cost = 2.7;

/// Keeps a driver's build time near a second.
inline constexpr std::int64_t most_tile_instructions = 6000;
static_assert(most_tile_instructions <= kernels::max_tile_instructions);

inline std::int64_t most_registers(const plan::Target& target) {
  return target.has_nvidia_extras ? 256 : 128;
}

/// The time for work that overlaps: the sum at a `degree` of 1, and nearer the longest the higher it is.
double overlapped(std::initializer_list<double> times, double degree);

/// Settles the schedule's local memory and its limit on registers, for work-items that need `registers`.
/// Returns how many groups then share a compute unit, which is 0 if none fits.
std::int64_t fit_group(kernels::Schedule& schedule, const kernels::Exchange& exchange, std::int64_t registers,
                       const plan::Target& target);

std::vector<Estimate> tiles(const kernels::Kernel& kernel, const plan::Target& target,
                            const std::vector<int>& depths);
std::vector<Estimate> streams(const kernels::Kernel& kernel, const plan::Target& target,
                              const std::vector<int>& depths);

}  // namespace pinion::compiler::gpu
