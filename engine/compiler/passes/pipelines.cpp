#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "costs/cost_model.hpp"
#include "passes/partition.hpp"
#include "passes/passes.hpp"
#include "passes/stencil_kernel.hpp"
#include "stencil/stencil.hpp"

namespace pinion::compiler {
namespace {

using plan::Launch;
using plan::Place;

/// A longer pipeline is mostly halo.
constexpr std::size_t most_stages = 16;
/// The estimates are rough, and a map is quicker to build.
constexpr double least_gain = 1.1;
constexpr double least_gain_over_one_map = 1.25;
/// With fewer loads for each input, a map of its own is as fast as memory.
constexpr std::int64_t few_loads = 6;

/// Bounds the time that a vast graph takes. Its remaining stages stay maps.
constexpr int most_searches = 48;

/// Joins the runs of maps in one section.
class SectionFuser {
 public:
  SectionFuser(Compilation& compilation, const plan::Section& section, const std::set<std::uint32_t>& results,
               int& searches)
      : compilation_(compilation), target_(compilation.plan.target), results_(results), searches_(searches) {
    for (const Launch& launch : section) {
      for (const Place& place : launch.arguments) ++uses_[place];
    }
    for (const Launch& launch : section) add(launch);
    while (!runs_.empty()) finish(runs_.begin());
  }

  plan::Section launches;

 private:
  /// Maps on one grid. No launch that has gone before them needs any of them.
  struct Run {
    Shape grid;
    std::vector<Launch> stages;
    std::set<Place> touched;
  };

  const Origin& origin(const Launch& launch) const { return compilation_.origins.at(launch.kernel); }
  const kernels::Kernel& kernel(const Launch& launch) const {
    return compilation_.plan.kernels[launch.kernel].kernel;
  }

  std::optional<Shape> grid_of(const Launch& launch) const {
    if (launch.call || kernel(launch).reduction || !compilation_.origins.contains(launch.kernel))
      return std::nullopt;
    const Shape& grid = compilation_.graph[origin(launch).outputs[0]].type.grid;
    for (const NodeId id : origin(launch).outputs) {
      const ir::Node& node = compilation_.graph[id];
      if (node.type.grid != grid || !is_small_tensor(node.type) ||
          kernels::register_for(node).interleaved > 1)
        return std::nullopt;
    }
    return grid.count() > 1 && grid.rank() <= kernels::stencil_axes ? std::optional(grid) : std::nullopt;
  }

  void add(const Launch& launch) {
    const std::optional<Shape> grid = grid_of(launch);
    const std::size_t inputs = launch.call ? 0 : kernel(launch).inputs.size();
    written_.insert(launch.arguments.begin() + static_cast<std::ptrdiff_t>(inputs), launch.arguments.end());
    for (auto run = runs_.begin(); run != runs_.end();) {
      const auto conflicts = [&](const Place& place) {
        return written_.contains(place) && run->touched.contains(place);
      };
      const bool ends = run->grid == grid ? run->stages.size() == most_stages
                                          : std::ranges::any_of(launch.arguments, conflicts);
      run = ends ? finish(run) : std::next(run);
    }
    if (!grid) return launches.push_back(launch);
    auto run = std::ranges::find(runs_, *grid, &Run::grid);
    if (run == runs_.end()) run = runs_.insert(run, {*grid});
    run->stages.push_back(launch);
    run->touched.insert(launch.arguments.begin(), launch.arguments.end());
  }

  std::list<Run>::iterator finish(std::list<Run>::iterator run) {
    fuse(run->grid, run->stages);
    return runs_.erase(run);
  }

  /// Makes one kernel of the stages if that pays, or else tries their halves.
  void fuse(const Shape& grid, std::span<const Launch> stages) {
    if (std::optional<Launch> fused = as_stencil(grid, stages)) return launches.push_back(std::move(*fused));
    if (stages.size() == 1) return launches.push_back(stages[0]);
    fuse(grid, stages.first(stages.size() / 2));
    fuse(grid, stages.subspan(stages.size() / 2));
  }

  std::optional<Launch> as_stencil(const Shape& grid, std::span<const Launch> stages) {
    if (searches_ == most_searches) return std::nullopt;
    Pipeline pipeline;
    std::map<NodeId, Place> places;
    std::map<Place, std::int64_t> uses_within;
    double as_maps = 0;
    for (const Launch& stage : stages) {
      const auto& [members, inputs, outputs] = origin(stage);
      pipeline.members.insert(members.begin(), members.end());
      pipeline.between_stages.insert(outputs.begin(), outputs.end());
      for (std::size_t k = 0; k < stage.arguments.size(); ++k) {
        places[k < inputs.size() ? inputs[k] : outputs[k - inputs.size()]] = stage.arguments[k];
        ++uses_within[stage.arguments[k]];
      }
      as_maps += costs_for(target_).map_seconds(kernel(stage), target_);
    }
    const kernels::Kernel& first = kernel(stages[0]);
    if (stages.size() == 1 && std::ranges::count(first.body.code, ir::Op::Load, &ir::Instruction::op) <=
                                  few_loads * std::ssize(first.inputs))
      return std::nullopt;
    for (const NodeId id : pipeline.between_stages) {
      const Place place = places.at(id);
      if (!compilation_.temporaries.contains(place.buffer) || results_.contains(place.buffer) ||
          uses_within.at(place) < uses_.at(place) || uses_.at(place) == 1)
        pipeline.results.push_back(id);
    }

    ++searches_;
    std::optional<Draft> draft = pipeline_kernel(compilation_, grid, pipeline);
    if (!draft || !std::ranges::all_of(draft->inputs, [&](NodeId id) { return places.contains(id); }))
      return std::nullopt;
    const std::vector<Estimate> estimates = costs_for(target_).stencils(draft->kernel, target_, {1});
    const auto best = std::ranges::min_element(estimates, {}, &Estimate::seconds);
    if (best == estimates.end() ||
        best->seconds * (stages.size() == 1 ? least_gain_over_one_map : least_gain) > as_maps)
      return std::nullopt;
    draft->kernel.schedule = best->schedule;
    Launch launch{compilation_.add_kernel(std::move(draft->kernel)),
                  {},
                  fmt::format("{}, from {} operators on chip", list_nodes(compilation_.graph, draft->outputs),
                              pipeline.members.size()),
                  stages.back().ends_because};
    compilation_.stencil_seconds[launch.kernel] = best->seconds;
    for (const auto* nodes : {&draft->inputs, &draft->outputs}) {
      for (const NodeId id : *nodes) launch.arguments.push_back(places.at(id));
    }
    return launch;
  }

  Compilation& compilation_;
  const plan::Target& target_;
  const std::set<std::uint32_t>& results_;
  int& searches_;
  std::map<Place, std::int64_t> uses_;
  std::set<Place> written_;
  std::list<Run> runs_;
};

}  // namespace

void fuse_pipelines(Compilation& compilation) {
  plan::Plan& plan = compilation.plan;
  std::set<std::uint32_t> results;
  for (const auto& [id, field] : plan.fields) results.insert(field.place.buffer);
  int searches = 0;
  // The sections before these run too seldom to repay a longer build.
  for (std::size_t number = plan::Step; number < plan.sections.size(); ++number)
    plan.sections[number] = SectionFuser(compilation, plan.sections[number], results, searches).launches;
}

}  // namespace pinion::compiler
