#pragma once

#include <memory>
#include <utility>

#include "compiler.hpp"
#include "instance.hpp"
#include "ir/access.hpp"

namespace pinion::testing {

/// The plan that `compile` would make, for tests that look into it or change it.
inline plan::Plan plan_for(const Graph& graph, const Options& options = {}) {
  return compiler::make_plan(*ir::Access::graph(graph), engine::target_for(find_device(), options.schedules),
                             options);
}

inline Machine machine_for(const Graph& graph, plan::Plan plan, const Options& options = {},
                           const DeviceInfo& device = find_device()) {
  Machine machine(
      std::make_unique<engine::Instance>(*ir::Access::graph(graph), std::move(plan), device, options));
  machine.reset();
  return machine;
}

inline kernels::Record& stride_record(plan::Plan& plan) {
  return plan.kernels.at(plan.sections[plan::Stride].at(0).kernel);
}

}  // namespace pinion::testing
