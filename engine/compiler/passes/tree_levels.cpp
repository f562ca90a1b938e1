#include "passes/tree_levels.hpp"

#include "costs/workload.hpp"

namespace pinion::compiler {
namespace {

using kernels::Kernel;
namespace tree = ir::tree;

struct Level {
  Kernel kernel;
  plan::Launch launch;
};

/// Makes `first` leave partial totals, and returns the level that reduces them over `extents` at each point
/// of `domain`.
Level split_off(Compilation& compilation, Level& first, const Shape& domain, const Shape& extents) {
  Level rest{{.domain = domain, .reduction = first.kernel.reduction, .schedule = {kernels::Scheme::Tree}},
             {.computes = "the same, from partial totals"}};
  rest.launch.ends_because =
      std::exchange(first.launch.ends_because, "partial totals must be complete before they are reduced");
  Kernel& kernel = rest.kernel;
  kernel.reduction->extents = extents;
  std::vector<plan::Place> results;
  std::map<std::uint32_t, std::uint32_t> moved;
  ir::Builder builder(kernel.extents());
  ir::Values terms;
  for (kernels::Store store : first.kernel.stores) {
    if (first.kernel.stores_terms(store)) continue;
    if (moved.try_emplace(store.output, moved.size()).second) {
      kernels::Register& output = first.kernel.outputs[store.output];
      kernel.inputs.push_back(
          {output.element, concatenate({output.extents.count() / domain.count()}, kernel.extents())});
      kernel.outputs.push_back(std::exchange(output, kernel.inputs.back()));
      rest.launch.arguments.push_back(compilation.temporary(output));
      results.push_back(std::exchange(first.launch.arguments[first.kernel.inputs.size() + store.output],
                                      rest.launch.arguments.back()));
    }
    store.output = moved.at(store.output);
    kernel.stores.push_back(store);
    ir::Values at = builder.axes(0, kernel.extents().rank());
    at.insert(at.begin(), builder.index(store.plane));
    terms.push_back(builder.load(store.output, kernel.type_of(store), at));
  }
  kernel.body = builder.finish(terms);
  rest.launch.arguments.insert(rest.launch.arguments.end(), results.begin(), results.end());
  return rest;
}

/// A GPU runs a thousand blocks at once. If each took its terms in turn, a row would leave the cache before
/// the next row's terms read it again.
bool should_spread_terms(const Kernel& kernel, const plan::Target& target) {
  const Shape& extents = kernel.reduction->extents;
  std::int64_t planes = 0;
  for (const kernels::Register& input : kernel.inputs)
    planes += divide_up(input.extents.count(), extents.count());
  return !target.cpu_schedules && target.max_group_size >= tree::terms_per_lane &&
         kernel.domain.count() == 1 && tree::block_count(extents) >= target.compute_units &&
         MapWorkload(kernel).loaded_rows > planes;
}

}  // namespace

void add_launches(Compilation& compilation, plan::Section& launches, Kernel kernel, plan::Launch launch) {
  const auto add = [&](Level level) {
    level.launch.kernel = compilation.add_kernel(std::move(level.kernel));
    launches.push_back(std::move(level.launch));
  };
  Level level{std::move(kernel), std::move(launch)};
  while (ir::is_tree(level.kernel.reduction) && tree::block_count(level.kernel.reduction->extents) > 1) {
    const std::int64_t blocks = tree::block_count(level.kernel.reduction->extents);
    Level rest = split_off(compilation, level, level.kernel.domain, {blocks});
    if (should_spread_terms(level.kernel, compilation.plan.target)) {
      level.kernel.schedule.group_rows = tree::terms_per_lane;
      Level halving = split_off(compilation, level, {blocks}, {tree::lanes});
      add(std::exchange(level, std::move(halving)));
    }
    add(std::exchange(level, std::move(rest)));
  }
  add(std::move(level));
}

}  // namespace pinion::compiler
