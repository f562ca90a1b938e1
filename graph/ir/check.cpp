#include "ir/check.hpp"

#include <algorithm>
#include <utility>

#include "ir/fail.hpp"
#include "ir/limits.hpp"

namespace pinion::ir {
namespace {

// Small enough that no sum of products of them overflows.
constexpr std::int64_t max_index = 4 * max_field_count;
constexpr std::int64_t max_coefficient = 1 << 16;
constexpr std::size_t max_terms = 16;

bool is_bounded(std::int64_t number, std::int64_t bound) { return number >= -bound && number <= bound; }
bool is_position(std::int64_t number, std::size_t size) { return number >= 0 && std::cmp_less(number, size); }

struct InstructionCheck {
  const Expression& expression;
  std::span<const Range> ranges;
  std::size_t rank;
  std::span<const Loadable> sources;
  std::span<const Scalar> carried;

  bool all_are(std::span<const Value> args, Scalar type) const {
    return std::ranges::all_of(args, [&](Value arg) { return expression[arg].type == type; });
  }

  bool is_sound_load(const Instruction& load) const {
    if (load.data.size() != 1 || !is_position(load.data[0], sources.size())) return false;
    const Loadable& source = sources[load.data[0]];
    if (load.type != scalar_of(source.element) || load.args.size() != source.extents.rank()) return false;
    for (std::size_t axis = 0; axis < load.args.size(); ++axis) {
      if (!ranges[load.args[axis]].within(source.extents[axis])) return false;
    }
    return all_are(load.args, Scalar::Index);
  }

  bool is_sound_arithmetic(const Instruction& instruction) const {
    const auto& [op, type, args, data] = instruction;
    const Scalar first = expression[args[0]].type;
    if (!data.empty()) return false;
    if (is_comparison(op)) return type == Scalar::Bool && is_real(first) && all_are(args, first);
    if (!is_real(type)) return false;
    if (op == Op::Cast) return first != Scalar::Bool;
    if (op == Op::Select) return first == Scalar::Bool && all_are(std::span(args).subspan(1), type);
    return all_are(args, type);
  }

  bool is_sound(const Instruction& instruction) const {
    const auto& [op, type, args, data] = instruction;
    const auto has_extent = [&] {
      return instruction.data[0] >= 1 && instruction.data[0] <= max_field_count;
    };
    switch (op) {
      case Op::Literal: return data.size() == 1 && (is_real(type) || type == Scalar::Bool);
      case Op::Axis: return data.size() == 1 && type == Scalar::Index && is_position(data[0], rank);
      case Op::Affine:
        return data.size() == args.size() + 1 && args.size() <= max_terms && type == Scalar::Index &&
               all_are(args, Scalar::Index) && is_bounded(data.back(), max_index) &&
               std::all_of(data.begin(), data.end() - 1,
                           [](auto k) { return is_bounded(k, max_coefficient); });
      case Op::Fold:
        return data.size() == 2 && has_extent() && type == Scalar::Index && all_are(args, Scalar::Index) &&
               data[1] >= 0 && data[1] <= static_cast<int>(Border::Mirror);
      case Op::Inside:
        return data.size() == 1 && has_extent() && type == Scalar::Bool && all_are(args, Scalar::Index);
      case Op::Load: return is_sound_load(instruction);
      case Op::Carried:
        return data.size() == 1 && is_position(data[0], carried.size()) && type == carried[data[0]];
      case Op::Neighbour:
        return !carried.empty() && data.size() == 2 && is_real(type) && all_are(args, type) &&
               is_bounded(data[0], max_coefficient) && is_bounded(data[1], max_coefficient);
      default: return is_sound_arithmetic(instruction);
    }
  }
};

void check_compute(const Node& node, std::span<const Loadable> earlier) {
  if (node.reduction) check(*node.reduction);
  check(node.body, node.extents(), earlier);
  require(node.body.results.size() == results_per_value(node.reduction),
          "a node has the wrong count of results");
  for (const Value result : node.body.results) {
    require(node.body[result].type == scalar_of(node.type.element), "a node's result has the wrong type");
  }
}

}  // namespace

void check(const Expression& expression, const Shape& extents, std::span<const Loadable> sources,
           std::span<const Scalar> carried) {
  const std::vector<Range> axes = whole_axes(extents);
  std::vector<Range> ranges;
  for (const Instruction& instruction : expression.code) {
    require(is_known(instruction.op), "an instruction is unknown");
    const int arity = traits(instruction.op).arity;
    require(arity < 0 || std::cmp_equal(arity, instruction.args.size()),
            "an instruction has the wrong arity");
    for (const Value arg : instruction.args)
      require(arg < ranges.size(), "an instruction uses a later value");
    if (!InstructionCheck{expression, ranges, axes.size(), sources, carried}.is_sound(instruction)) {
      fail("a '{}' instruction is ill-typed or out of range", traits(instruction.op).name);
    }
    const Range range = ranges.emplace_back(range_of(instruction, axes, ranges));
    require(is_bounded(range.low, max_index) && is_bounded(range.high, max_index), "an index is too large");
  }
  for (const Value result : expression.results) require(result < ranges.size(), "a result is missing");
}

void check(const Reduction& reduction) {
  const Op op = reduction.combine;
  require(reduction.order <= Order::Tree && (op == Op::Add || op == Op::Min || op == Op::Max ||
                                             (op == Op::Fma && reduction.order == Order::Serial)),
          "a reduction is of an unknown kind");
  require(reduction.extents.rank() >= 1 && reduction.extents.rank() <= max_grid_rank + max_tensor_rank &&
              is_countable(reduction.extents),
          "a reduction has unsound axes");
}

void check(const Dataflow& graph) {
  std::vector<Loadable> earlier;
  std::vector<bool> needs_state;
  for (const Node& node : graph.nodes) {
    if (const auto limit = unmet_limit(node.type)) fail("a field should have {}", *limit);
    require(node.kind <= Kind::Compute && is_sound_name(node.name), "a node has an unsound kind or name");
    if (node.kind == Kind::Compute) {
      check_compute(node, earlier);
    } else {
      require(node.body == Expression{} && !node.reduction, "a source has a body");
    }
    if (node.kind == Kind::State) {
      require(node.initial < earlier.size() && !needs_state[node.initial] &&
                  graph[node.initial].type == node.type,
              "a state has an unsound initial value");
    }
    require(!node.next || (node.kind == Kind::State && *node.next < graph.size() &&
                           graph[*node.next].type == node.type),
            "a state has an unsound next value");
    if (node.kind == Kind::State || node.kind == Kind::Parameter) {
      const auto entry = graph.named.find(node.name);
      require(entry != graph.named.end() && entry->second == earlier.size(),
              "a state or parameter has no name");
    }
    needs_state.push_back(node.kind == Kind::State || std::ranges::any_of(node.inputs(), [&](NodeId input) {
                            return needs_state[input];
                          }));
    earlier.push_back({node.type.element, node.type.axes()});
  }
  for (const auto& [name, id] : graph.named)
    require(is_sound_name(name) && id < graph.size(), "a name is unsound");
}

}  // namespace pinion::ir
