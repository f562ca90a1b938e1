#include "compiler.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "ir/contraction.hpp"
#include "ir/fail.hpp"
#include "ir/filters.hpp"
#include "passes/passes.hpp"

namespace pinion {
namespace compiler {
namespace {

std::string list_graph(const Compilation& compilation) {
  std::string text;
  for (NodeId id = 0; id < compilation.graph.size(); ++id) {
    if (!compilation.live[id]) continue;
    const ir::Node& node = compilation.graph[id];
    text += fmt::format("{}: {} {}", id, ir::describe(node), to_string(node.type));
    if (compilation.hoisted.contains(id)) text += " hoisted";
    if (node.next) text += fmt::format(" next {}", *node.next);
    if (node.reduction) {
      text += fmt::format(" {} over {}", ir::traits(node.reduction->combine).name,
                          to_string(node.reduction->extents));
    }
    text += node.kind == ir::Kind::Compute ? ": " + to_string(node.body) + "\n" : "\n";
  }
  return text;
}

std::string list_bodies(const Compilation& compilation) {
  return plan::list_launches(compilation.plan, [&](std::uint32_t id) {
    const kernels::Kernel& kernel = compilation.plan.kernels[id].kernel;
    return fmt::format("over {}: {}", to_string(kernel.extents()), to_string(kernel.body));
  });
}

std::string list_sources(const Compilation& compilation) {
  std::string text;
  for (std::size_t id = 0; const kernels::Record& record : compilation.plan.kernels) {
    text += fmt::format("// kernel {}: {}\n{}\n", id++, kernels::describe(record), record.source);
  }
  return text;
}

std::string list_memory(const Compilation& compilation) { return plan::list_buffers(compilation.plan); }

struct Pass {
  const char* name;
  void (*run)(Compilation&);
  void (*run_when_off)(Compilation&);
  std::string (*list)(const Compilation&);
};

constexpr std::array passes = {
    Pass{"unrolling", unroll, nullptr, list_graph},
    Pass{"constant-folding", fold_constants, nullptr, list_graph},
    Pass{"common-subexpressions", share_common_subexpressions, nullptr, list_graph},
    Pass{"carrying", carry_reductions, nullptr, list_graph},
    Pass{"dead-code", remove_dead_code, nullptr, list_graph},
    Pass{"hoisting", hoist, nullptr, list_graph},
    Pass{"grouping", group, group_singly, list_bodies},
    Pass{"pipelines", fuse_pipelines, nullptr, list_bodies},
    Pass{"time-fusion", fuse_through_time, step_singly, list_bodies},
    Pass{"scheduling", schedule, schedule_plainly, list_sources},
    Pass{"buffer-reuse", reuse_buffers, nullptr, list_memory},
};

void check(const CompilerOptions& options) {
  const std::vector<std::string> names = pass_names();
  for (const std::string& name : options.disabled_passes) {
    if (std::ranges::count(names, name) == 0)
      fail("no pass is named '{}'; the passes are {}", name, fmt::join(names, ", "));
  }
  if (options.steps_per_launch < 0 || options.steps_per_launch > kernels::max_steps_per_launch) {
    fail("steps_per_launch: expected 0 to {}, got {}", kernels::max_steps_per_launch,
         options.steps_per_launch);
  }
}

}  // namespace

plan::Plan make_plan(const ir::Dataflow& graph, const plan::Target& target, const CompilerOptions& options) {
  check(options);
  Compilation compilation{ir::contracted(ir::with_shared_spectra(graph)),
                          options,
                          {.target = target},
                          std::vector(graph.size(), true)};
  for (const NodeId id : graph.reachable_from_host()) compilation.outputs[id] = id;
  for (const Pass& pass : passes) {
    const bool is_on = std::ranges::count(options.disabled_passes, pass.name) == 0;
    if (const auto run = is_on ? pass.run : pass.run_when_off) run(compilation);
    if (options.dump) options.dump(pass.name, pass.list(compilation));
  }
  return std::move(compilation.plan);
}

}  // namespace compiler

std::vector<std::string> pass_names() {
  std::vector<std::string> names(compiler::passes.size());
  std::ranges::transform(compiler::passes, names.begin(), &compiler::Pass::name);
  return names;
}

}  // namespace pinion
