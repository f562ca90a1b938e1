#include <fmt/format.h>

#include <algorithm>

#include "costs/cost_model.hpp"
#include "dependencies.hpp"
#include "passes/passes.hpp"
#include "passes/stencil_kernel.hpp"

namespace pinion::compiler {
namespace {

/// A kernel for each grid that has states. Each carries the 0-D states too, and they all write the same
/// values.
std::variant<std::vector<Draft>, std::string> stencil_kernels(const Compilation& compilation) {
  const ir::Dataflow& graph = compilation.graph;
  std::map<std::vector<std::int64_t>, std::vector<NodeId>> states_by_grid;
  for (const NodeId state : graph.changing_states()) {
    const FieldType& type = graph[state].type;
    if (compilation.carried.contains(state))
      return ir::describe(graph[graph[state].initial]) + " reduces a changing field in every step";
    if (!is_small_tensor(type)) return ir::describe(graph[state]) + " has too large a tensor to keep on chip";
    states_by_grid[type.grid.extents()].push_back(state);
  }
  if (states_by_grid.empty()) return "no state changes";
  if (const auto uniform = states_by_grid.begin(); uniform->first.empty() && states_by_grid.size() > 1) {
    const std::vector<NodeId> shared = states_by_grid.extract(uniform).mapped();
    for (auto& [grid, states] : states_by_grid) states.insert(states.end(), shared.begin(), shared.end());
  }

  const Dependencies dependencies(graph);
  std::vector<Draft> drafts;
  for (const auto& [grid, states] : states_by_grid) {
    std::vector<NodeId> rules;
    for (const NodeId state : states) rules.push_back(*graph[state].next);
    auto kernel =
        stencil_kernel(compilation, grid, states,
                       dependencies.needed_by(rules, [&](NodeId id) { return compilation.is_resident(id); }));
    if (const auto* obstacle = std::get_if<std::string>(&kernel)) return *obstacle;
    drafts.push_back(std::get<Draft>(std::move(kernel)));
  }
  return drafts;
}

/// A schedule for each kernel, all of one depth in time.
struct Depth {
  std::vector<kernels::Schedule> schedules;
  double seconds_per_step = 0;
};

/// By depth, for those at which every kernel fits on chip.
std::map<int, Depth> feasible_depths(const std::vector<Draft>& drafts, const plan::Target& target,
                                     int wanted) {
  std::vector<int> candidates(depths_in_time.begin(), depths_in_time.end());
  if (wanted > 0) {
    std::erase_if(candidates, [&](int steps) { return steps >= wanted; });
    candidates.push_back(wanted);
  }
  std::map<int, Depth> depths;
  for (const Draft& draft : drafts) {
    std::map<int, Estimate> best;
    for (const Estimate& estimate : costs_for(target).stencils(draft.kernel, target, candidates)) {
      Estimate& rival = best.try_emplace(estimate.schedule.steps, estimate).first->second;
      if (estimate.seconds < rival.seconds) rival = estimate;
    }
    for (const auto& [steps, estimate] : best) {
      depths[steps].schedules.push_back(estimate.schedule);
      depths[steps].seconds_per_step += estimate.seconds_per_step();
    }
  }
  std::erase_if(depths, [&](const auto& entry) { return entry.second.schedules.size() < drafts.size(); });
  return depths;
}

plan::Section section(Compilation& compilation, const std::vector<Draft>& drafts, const Depth& depth,
                      const char* reason) {
  plan::Section launches;
  for (const Draft& draft : drafts) {
    kernels::Kernel kernel = draft.kernel;
    kernel.schedule = depth.schedules[launches.size()];
    plan::Launch& launch = launches.emplace_back(
        plan::Launch{compilation.add_kernel(std::move(kernel)),
                     {},
                     "the whole step of " + list_nodes(compilation.graph, draft.outputs),
                     reason});
    for (const NodeId id : draft.inputs) launch.arguments.push_back(compilation.home(id));
    for (const NodeId id : draft.outputs) launch.arguments.push_back(compilation.home(id).spare());
  }
  return launches;
}

}  // namespace

void fuse_through_time(Compilation& compilation) {
  plan::Plan& plan = compilation.plan;
  const auto found = stencil_kernels(compilation);
  if (const auto* obstacle = std::get_if<std::string>(&found)) {
    plan.why_no_stride = *obstacle;
    return;
  }
  const auto& drafts = std::get<std::vector<Draft>>(found);
  const int wanted = compilation.options.steps_per_launch;
  const std::map<int, Depth> depths = feasible_depths(drafts, plan.target, wanted);
  if (depths.empty()) {
    plan.why_no_stride = "the fields and their halos do not fit on chip";
    return;
  }

  double one_step = 0;
  for (const plan::Launch& launch : plan.sections[plan::Step]) {
    if (launch.call) continue;
    const kernels::Kernel& kernel = plan.kernels[launch.kernel].kernel;
    one_step += kernel.schedule.is_stencil() ? compilation.stencil_seconds.at(launch.kernel)
                                             : costs_for(plan.target).map_seconds(kernel, plan.target);
  }
  if (plan.sections[plan::Step].size() > drafts.size() && depths.contains(1) &&
      depths.at(1).seconds_per_step < one_step) {
    one_step = depths.at(1).seconds_per_step;
    plan.sections[plan::Step] = section(compilation, drafts, depths.at(1), "the step is complete");
    plan.handovers.clear();
  }
  const auto& [steps, best] =
      wanted > 0 ? *depths.rbegin() : *std::ranges::min_element(depths, {}, [](const auto& entry) {
        return entry.second.seconds_per_step;
      });
  const std::vector<ir::Port>& ports = compilation.graph.ports;
  if (const auto port = std::ranges::find(ports, 1, &ir::Port::every); port != ports.end()) {
    plan.why_no_stride = ir::describe(*port) + " has its turn in every step";
  } else if (steps == 1 || (wanted == 0 && best.seconds_per_step >= one_step)) {
    plan.why_no_stride =
        wanted == 1 ? "steps_per_launch is 1" : "the halos of more steps would cost more than they save";
  } else {
    plan.stride_steps = steps;
    const char* reason = steps == depths.rbegin()->first
                             ? "no more steps fit, or are allowed in one launch"
                             : "the halos of more steps would cost more than they save";
    plan.sections[plan::Stride] = section(compilation, drafts, best, reason);
  }
}

void step_singly(Compilation& compilation) { compilation.plan.why_no_stride = "time-fusion is switched off"; }

}  // namespace pinion::compiler
