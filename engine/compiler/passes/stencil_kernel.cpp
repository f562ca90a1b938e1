#include "passes/stencil_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ir/arithmetic.hpp"
#include "passes/inliner.hpp"
#include "stencil/stencil.hpp"

namespace pinion::compiler {
namespace {

using ir::Op;
using ir::Value;
using ir::Values;

/// A field of up to this many numbers on another grid, such as a computed filter, is held as that many
/// uniform values.
constexpr std::int64_t most_table_entries = 128;

struct Shift {
  std::int64_t by = 0;
  Border border = Border::Cyclic;
};

/// How `index` lies to the position along `axis`, if it stays near it.
std::optional<Shift> shift_of(const ir::Expression& body, Value index, std::size_t axis,
                              std::int64_t extent) {
  if (extent == 1 || ir::is_axis(body[index], axis)) return Shift{};
  const ir::Instruction& fold = body[index];
  if (fold.op != Op::Fold || fold.data[0] != extent) return std::nullopt;
  const auto offset = ir::offset_from_axis(body, fold.args[0], axis);
  if (!offset || std::abs(*offset) > kernels::max_neighbour_distance) return std::nullopt;
  return Shift{*offset, static_cast<Border>(fold.data[1])};
}

/// The stencil's axis for each of a grid's. The rows of a 2-D grid stream as layers do.
std::vector<std::size_t> stencil_axes_of(const Shape& grid) {
  const std::array<std::vector<std::size_t>, 4> by_rank = {{{}, {2}, {0, 2}, {0, 1, 2}}};
  return by_rank.at(grid.rank());
}

Shape stencil_domain(const Shape& grid) {
  std::vector<std::int64_t> domain(kernels::stencil_axes, 1);
  for (std::size_t k = 0; const std::size_t axis : stencil_axes_of(grid)) domain[axis] = grid[k++];
  return domain;
}

class StencilBuilder {
 public:
  StencilBuilder(const Compilation& compilation, const Shape& grid)
      : compilation_(compilation),
        graph_(compilation.graph),
        grid_(grid),
        domain_(stencil_domain(grid)),
        builder_(domain_) {
    draft_.kernel.domain = domain_;
  }

  std::variant<Draft, std::string> step(const std::vector<NodeId>& states, const std::vector<NodeId>& nodes) {
    std::vector<NodeId> rules;
    for (const NodeId state : states) {
      add_stores(state, draft_.input_for(graph_, state));
      rules.push_back(graph_[state].next.value());
    }
    for (const NodeId id : nodes) {
      if (!compilation_.is_resident(id) && !obstacle_) compute(id);
    }
    return finish(rules);
  }

  std::optional<Draft> stages(const Pipeline& pipeline) {
    std::ranges::set_difference(pipeline.members, pipeline.between_stages,
                                std::inserter(recomputed_, recomputed_.end()));
    inliner_.emplace(graph_, recomputed_, draft_, builder_);
    for (const NodeId id : pipeline.results) add_stores(id, std::nullopt);
    for (const NodeId id : pipeline.members) {
      if (!lies_elsewhere(graph_[id].type) && is_small_tensor(graph_[id].type) && !obstacle_) compute(id);
    }
    if (std::ranges::any_of(draft_.inputs, [&](NodeId id) { return pipeline.between_stages.contains(id); }))
      return std::nullopt;
    auto found = finish(pipeline.results);
    return std::holds_alternative<Draft>(found) ? std::optional(std::get<Draft>(std::move(found)))
                                                : std::nullopt;
  }

 private:
  /// `source`: the input that holds a state's present value.
  void add_stores(NodeId id, std::optional<std::uint32_t> source) {
    kernels::Kernel& kernel = draft_.kernel;
    const FieldType& type = graph_[id].type;
    for (std::int64_t plane = 0; plane < type.tensor.count(); ++plane) {
      if (source) planes_[id].push_back(builder_.carried(kernel.stores.size(), ir::scalar_of(type.element)));
      kernel.stores.push_back(
          {static_cast<std::uint32_t>(kernel.outputs.size()), plane, source, type.grid.rank() == 0});
    }
    kernel.outputs.push_back(kernels::register_for(graph_[id]));
    draft_.outputs.push_back(id);
  }

  /// `stored`: the node for each output.
  std::variant<Draft, std::string> finish(const std::vector<NodeId>& stored) {
    if (obstacle_) return *obstacle_;
    Values results;
    for (const kernels::Store& store : draft_.kernel.stores)
      results.push_back(own_value(stored[store.output], store.plane));
    draft_.kernel.body = builder_.finish(results);
    const auto is_far = [](std::int64_t distance) {
      return std::abs(distance) > kernels::max_neighbour_distance;
    };
    for (const ir::Instruction& instruction : draft_.kernel.body.code) {
      if (instruction.op == Op::Neighbour && std::ranges::any_of(instruction.data, is_far))
        return "a chain of shifts reads too far away";
    }
    if (std::ssize(draft_.inputs) + std::ssize(stored) > compilation_.plan.target.max_buffer_arguments) {
      return "a step reads and writes more fields than one kernel can take on this device";
    }
    return std::move(draft_);
  }

  /// The node's axes at the kernel's own point, on one plane.
  Values own_position(const FieldType& type, std::int64_t plane) {
    Values position;
    for (const std::size_t axis : stencil_axes_of(type.grid)) position.push_back(builder_.axis(axis));
    for (const Value index : builder_.indices(type.tensor, plane)) position.push_back(index);
    return position;
  }

  Value own_value(NodeId id, std::int64_t plane) {
    if (planes_.contains(id)) return planes_.at(id)[plane];
    return draft_.load(builder_, graph_, id, own_position(graph_[id].type, plane));
  }

  void compute(NodeId id) {
    const ir::Node& node = graph_[id];
    const auto refuse = [&](const char* why) { obstacle_ = fmt::format("{} {}", ir::describe(node), why); };
    if (node.call) return refuse("runs on a whole field in every step");
    if (node.reduction) {
      return refuse(node.reduction->order != ir::Order::Serial ? "reduces a changing field in every step"
                                                               : "is a loop over many terms");
    }
    if (!is_small_tensor(node.type)) return refuse("has too large a tensor to keep on chip");
    const bool is_table = lies_elsewhere(node.type);
    if (is_table && node.type.count() > most_table_entries)
      return refuse("lies on another grid than the states it feeds");
    const auto load = [&](NodeId source, ir::Scalar type, const Values& at) {
      // On a grid of one point, even the only cell is no uniform value.
      const bool takes_cell =
          node.type.grid != grid_ && graph_[source].type.grid == grid_ && planes_.contains(source);
      const std::optional<Value> value = takes_cell ? from_memory(source, at) : read(source, at);
      if (!value) refuse("reads far from its own point");
      return value ? *value : builder_.literal(type, 0);
    };
    Values values;
    for (std::int64_t k = 0; k < (is_table ? node.type.count() : node.type.tensor.count()); ++k) {
      const Values position = is_table ? builder_.indices(node.type.axes(), k) : own_position(node.type, k);
      values.push_back(builder_.splice(node.body, position, load)[0]);
    }
    planes_[id] = std::move(values);
    if (std::ssize(builder_.written().code) > most_instructions)
      obstacle_ = "one step is too long to gain from it";
  }

  bool lies_elsewhere(const FieldType& type) const { return type.grid.rank() > 0 && type.grid != grid_; }

  /// What stays the same during a launch can be read at any position, such as an entry of a table.
  std::optional<Value> from_memory(NodeId source, const Values& at) {
    if (inliner_ && recomputed_.contains(source)) return inliner_->results_of(source, at)[0];
    if (!inliner_ && (planes_.contains(source) || graph_.is_changing_state(source))) return std::nullopt;
    return draft_.load(builder_, graph_, source, at);
  }

  std::optional<Value> read(NodeId source, const Values& at) {
    const FieldType& type = graph_[source].type;
    const bool is_on_chip = planes_.contains(source);
    if (!is_on_chip && (recomputed_.contains(source) || (!inliner_ && graph_.is_changing_state(source))))
      return from_memory(source, at);
    const std::optional<std::int64_t> entry = ir::constant_position(builder_.written(), at, type.axes());
    if (lies_elsewhere(type) && is_on_chip && entry) return planes_.at(source)[*entry];
    if (lies_elsewhere(type) || (!is_on_chip && entry)) return from_memory(source, at);

    const auto plane =
        ir::constant_position(builder_.written(), std::span(at).subspan(type.grid.rank()), type.tensor);
    if (!plane) return from_memory(source, at);
    std::array<Shift, kernels::stencil_axes> shifts;
    for (std::size_t k = 0; const std::size_t axis : stencil_axes_of(type.grid)) {
      const auto shift = shift_of(builder_.written(), at[k++], axis, domain_[axis]);
      if (!shift) return from_memory(source, at);
      shifts[axis] = *shift;
    }
    const Value own = own_value(source, *plane);
    return under_border(0, shifts[0], [&](std::int64_t layers) {
      return under_border(1, shifts[1], [&](std::int64_t rows) {
        return under_border(2, shifts[2], [&](std::int64_t columns) {
          return builder_.neighbour(own, {layers, rows, columns});
        });
      });
    });
  }

  /// Near an edge a border rule reads another neighbour than the one asked for; `neighbour` gives each on the
  /// torus.
  Value under_border(std::size_t axis, Shift shift, const std::function<Value(std::int64_t)>& neighbour) {
    if (shift.border == Border::Cyclic && shift.by != 0) draft_.kernel.wrapped_axes |= 1U << axis;
    if (shift.border == Border::Cyclic || shift.border == Border::Zero) return neighbour(shift.by);
    const std::int64_t extent = domain_[axis];
    const std::int64_t direction = shift.by < 0 ? -1 : 1;
    const auto from_edge = [&](std::int64_t distance) {
      const std::int64_t position = shift.by < 0 ? distance : extent - 1 - distance;
      return neighbour(ir::fold_index(position + shift.by, extent, shift.border) - position);
    };
    Value value = from_edge(0);
    for (std::int64_t distance = 1; distance <= std::min(std::abs(shift.by), extent - 1); ++distance) {
      const Value is_that_far =
          builder_.inside(builder_.offset(builder_.axis(axis), direction * distance), extent);
      value = builder_.apply(Op::Select, {is_that_far, from_edge(distance), value});
    }
    return value;
  }

  const Compilation& compilation_;
  const ir::Dataflow& graph_;
  Shape grid_;
  Shape domain_;
  ir::Builder builder_;
  Draft draft_;
  std::map<NodeId, Values> planes_;
  std::optional<std::string> obstacle_;
  /// Within a pipeline, what may be computed again from memory where it is read from afar.
  std::set<NodeId> recomputed_;
  std::optional<Inliner> inliner_;
};

}  // namespace

std::optional<std::int64_t> reach_of(const ir::Dataflow& graph, const ir::Node& node) {
  if (node.reduction || node.call || !is_small_tensor(node.type)) return std::nullopt;
  std::int64_t reach = 0;
  for (const ir::Instruction& load : node.body.code) {
    if (load.op != Op::Load) continue;
    const Shape& grid = graph.nodes[load.data[0]].type.grid;
    for (std::size_t axis = 0; axis < grid.rank(); ++axis) {
      const auto shift =
          grid == node.type.grid ? shift_of(node.body, load.args[axis], axis, grid[axis]) : std::nullopt;
      if (!shift) return std::nullopt;
      reach = std::max(reach, std::abs(shift->by));
    }
  }
  return reach;
}

std::variant<Draft, std::string> stencil_kernel(const Compilation& compilation, const Shape& grid,
                                                const std::vector<NodeId>& states,
                                                const std::vector<NodeId>& nodes) {
  return StencilBuilder(compilation, grid).step(states, nodes);
}

std::optional<Draft> pipeline_kernel(const Compilation& compilation, const Shape& grid,
                                     const Pipeline& pipeline) {
  return StencilBuilder(compilation, grid).stages(pipeline);
}

}  // namespace pinion::compiler
