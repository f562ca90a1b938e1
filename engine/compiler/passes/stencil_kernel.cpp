#include "passes/stencil_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ir/arithmetic.hpp"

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

class StencilBuilder {
 public:
  StencilBuilder(const Compilation& compilation, const Shape& grid)
      : compilation_(compilation),
        graph_(compilation.graph),
        grid_(grid),
        domain_(concatenate(std::vector<std::int64_t>(2 - grid.rank(), 1), grid)),
        builder_(domain_) {
    draft_.kernel.domain = domain_;
  }

  std::variant<Draft, std::string> run(const std::vector<NodeId>& states, const std::vector<NodeId>& nodes) {
    for (const NodeId state : states) carry(state);
    for (const NodeId id : nodes) {
      if (!compilation_.is_resident(id)) compute(id);
      if (obstacle_) return *obstacle_;
      if (std::ssize(builder_.written().code) > most_instructions)
        return "one step is too long to gain from it";
    }
    Values results;
    for (const kernels::Store& store : draft_.kernel.stores)
      results.push_back(own_value(*graph_[states[store.output]].next, store.plane));
    draft_.kernel.body = builder_.finish(results);
    for (const ir::Instruction& instruction : draft_.kernel.body.code) {
      if (instruction.op != Op::Neighbour) continue;
      if (std::max(std::abs(instruction.data[0]), std::abs(instruction.data[1])) >
          kernels::max_neighbour_distance) {
        return "a chain of shifts reads too far away";
      }
    }
    if (std::ssize(draft_.inputs) + std::ssize(states) > compilation_.plan.target.max_buffer_arguments) {
      return "a step reads and writes more fields than one kernel can take on this device";
    }
    return std::move(draft_);
  }

 private:
  void carry(NodeId state) {
    kernels::Kernel& kernel = draft_.kernel;
    const FieldType& type = graph_[state].type;
    for (std::int64_t plane = 0; plane < type.tensor.count(); ++plane) {
      planes_[state].push_back(builder_.carried(kernel.stores.size(), ir::scalar_of(type.element)));
      kernel.stores.push_back({static_cast<std::uint32_t>(kernel.outputs.size()), plane,
                               draft_.input_for(graph_, state), type.grid.rank() == 0});
    }
    kernel.outputs.push_back(kernels::register_for(graph_[state]));
    draft_.outputs.push_back(state);
  }

  /// The node's axes at the kernel's own point, on one plane.
  Values own_position(const FieldType& type, std::int64_t plane) {
    Values position = builder_.axes(2 - type.grid.rank(), type.grid.rank());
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
      const std::optional<Value> value = takes_cell ? std::nullopt : read(source, at);
      if (!value) refuse("reads far from its own point");
      return value ? *value : builder_.literal(type, 0);
    };
    Values values;
    for (std::int64_t k = 0; k < (is_table ? node.type.count() : node.type.tensor.count()); ++k) {
      const Values position = is_table ? builder_.indices(node.type.axes(), k) : own_position(node.type, k);
      values.push_back(builder_.splice(node.body, position, load)[0]);
    }
    planes_[id] = std::move(values);
  }

  bool lies_elsewhere(const FieldType& type) const { return type.grid.rank() > 0 && type.grid != grid_; }

  std::optional<Value> read(NodeId source, const Values& at) {
    const FieldType& type = graph_[source].type;
    const bool is_on_chip = planes_.contains(source);
    if (!is_on_chip && graph_.is_changing_state(source)) return std::nullopt;  // A state on another grid.
    const std::optional<std::int64_t> entry = ir::constant_position(builder_.written(), at, type.axes());
    // What no step changes can be read from memory at any position, such as an entry of a table.
    const auto from_memory = [&]() -> std::optional<Value> {
      return is_on_chip ? std::nullopt : std::optional(draft_.load(builder_, graph_, source, at));
    };
    if (lies_elsewhere(type) && is_on_chip && entry) return planes_.at(source)[*entry];
    if (lies_elsewhere(type) || (!is_on_chip && entry)) return from_memory();

    const auto plane =
        ir::constant_position(builder_.written(), std::span(at).subspan(type.grid.rank()), type.tensor);
    if (!plane) return from_memory();
    std::array<Shift, 2> shifts;
    for (std::size_t k = 0; k < type.grid.rank(); ++k) {
      const std::size_t axis = k + 2 - type.grid.rank();
      const auto shift = shift_of(builder_.written(), at[k], axis, domain_[axis]);
      if (!shift) return from_memory();
      shifts[axis] = *shift;
    }
    const Value own = own_value(source, *plane);
    return under_border(0, shifts[0], [&](std::int64_t rows) {
      return under_border(1, shifts[1],
                          [&](std::int64_t columns) { return builder_.neighbour(own, rows, columns); });
    });
  }

  /// Near an edge a border rule reads another neighbour than the one asked for; `neighbour` gives each on the
  /// torus.
  Value under_border(std::size_t axis, Shift shift, const std::function<Value(std::int64_t)>& neighbour) {
    if (shift.border == Border::Cyclic && shift.by != 0)
      (axis == 0 ? draft_.kernel.wraps_rows : draft_.kernel.wraps_columns) = true;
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
  return StencilBuilder(compilation, grid).run(states, nodes);
}

}  // namespace pinion::compiler
