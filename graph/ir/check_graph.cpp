#include <algorithm>
#include <bit>
#include <set>

#include "ir/check.hpp"
#include "ir/fail.hpp"
#include "ir/limits.hpp"

namespace pinion::ir {
namespace {

void check_type(const FieldType& type) {
  if (const auto limit = unmet_inner_limit(type)) fail("a field should have {}", *limit);
  require(is_stored(type.element), "a field has an unsound element");
}

bool is_float(const FieldType& type) { return type.element <= Element::Float64; }

bool is_sound_view(const Node& node) {
  if (node.view == View::Complex)
    return is_float(node.type) && node.type.tensor.rank() > 0 && node.type.tensor.extents().back() == 2;
  return node.view == View::Plain || (node.view == View::Color && node.type.element == Element::UInt8);
}

void check_compute(const Node& node, std::span<const Loadable> earlier) {
  if (node.reduction) {
    check(*node.reduction, node.type.axes());
    require(is_float(node.type) || node.type.element == Element::Int32, "a reduction has a narrow result");
  }
  require(!has_order(node.reduction, Order::Scatter) ||
              (node.type.element == Element::Int32 && node.type.grid.rank() == 1 &&
               (node.type.tensor.rank() == 0 ||
                (node.type.tensor == Shape{2} && node.reduction->combine == Op::Add))),
          "a scatter has an unsound type");
  require(!has_order(node.reduction, Order::Scan) || node.reduction->axis < node.type.grid.rank() ||
              !is_small_tensor(node.type),
          "a scan runs along a small tensor");
  check(node.body, node.extents(), earlier);
  require(node.body.results.size() == results_per_value(node.reduction),
          "a node has the wrong count of results");
  for (const Value result : node.body.results) {
    require(node.body[result].type == scalar_of(node.type.element), "a node's result has the wrong type");
  }
}

/// Whether the call's axes can take `other`, which is real or complex, to its spectrum `complex`.
bool is_sound_fft(const Call& call, const Node& other, const Node& complex) {
  const std::size_t rank = other.type.grid.rank();
  if (!is_float(other.type) || other.type.element != complex.type.element ||
      complex.type.tensor != Shape{2} || complex.layout != Layout::Interleaved || call.axes == 0 ||
      std::cmp_greater(std::bit_width(call.axes), rank) ||
      std::countr_zero(call.axes) + max_grid_rank < rank) {
    return false;
  }
  if (other.type.tensor.rank() > 0) return other.type == complex.type && other.layout == complex.layout;
  std::vector<std::int64_t> half = other.type.grid.extents();
  half.back() = half.back() / 2 + 1;
  const std::uint32_t lowest_bit = 1U << std::countr_zero(call.axes);
  return other.layout == Layout::Dense && complex.type.grid == half && call.axes + lowest_bit == 1U << rank;
}

bool is_sound_filter(const Node& node, const Node& signal, const Node& factor, const Node& same) {
  const Call& call = *node.call;
  const bool is_real = node.type.tensor.rank() == 0;
  std::vector<std::int64_t> grid = node.type.grid.extents();
  if (grid.empty() || factor.type.grid.rank() == 0) return false;
  if (is_real) grid.back() = grid.back() / 2 + 1;
  const Node spectrum{.type = {grid, {2}, node.type.element}, .layout = Layout::Interleaved};
  if (!is_sound_fft(call, node, spectrum) || std::cmp_not_equal(std::bit_width(call.axes), grid.size()) ||
      std::popcount(call.axes) + std::countr_zero(call.axes) != std::ssize(grid)) {
    return false;
  }
  if (is_real) grid.back() = std::max(grid.back(), factor.type.grid.extents().back());
  const std::vector plane(grid.end() - std::popcount(call.axes), grid.end());
  const bool is_complex = factor.type.tensor == Shape{2};
  return signal.type == node.type && signal.layout == node.layout && same.type == node.type &&
         same.kind == Kind::Compute && (factor.type.grid == grid || factor.type.grid == plane) &&
         factor.type.element == node.type.element && (is_complex || factor.type.tensor.rank() == 0) &&
         factor.layout == (is_complex ? Layout::Interleaved : Layout::Dense);
}

bool is_sound_gemm(const Node& node, const Node& a, const Node& b) {
  const auto is_matrix = [&](const Node& matrix, std::int64_t rows, std::int64_t columns) {
    const auto& [grid, tensor, element] = matrix.type;
    return tensor.rank() == 0 && element == node.type.element && matrix.layout == Layout::Dense &&
           (grid == Shape{rows, columns} ||
            (node.type.grid.rank() == 3 && grid == Shape{node.type.grid[0], rows, columns}));
  };
  const std::size_t rank = node.type.grid.rank();
  if (!is_float(node.type) || rank < 2 || a.type.grid.rank() < 2) return false;
  const std::int64_t rows = node.type.grid[rank - 2];
  const std::int64_t inner = a.type.grid.extents().back();
  const std::int64_t columns = node.type.grid[rank - 1];
  return is_matrix(node, rows, columns) && is_matrix(a, rows, inner) && is_matrix(b, inner, columns);
}

bool is_sound_call(const Dataflow& graph, NodeId id) {
  const Node& node = graph[id];
  const Call& call = *node.call;
  if (std::ranges::any_of(call.operands, [&](NodeId operand) { return operand >= id; })) return false;
  const auto operand = [&](std::size_t k) -> const Node& { return graph[call.operands[k]]; };
  std::ranges::for_each(call.later_results, check_type);
  if (call.routine != Routine::UserKernel && !call.later_results.empty()) return false;
  switch (call.routine) {
    case Routine::Fft:
      if (call.operands.empty() || operand(0).kind != Kind::Compute) return false;
      if (call.is_filter())
        return call.result < id && is_sound_filter(node, operand(0), operand(1), graph[call.result]);
      return call.operands.size() == 1 &&
             (call.inverse ? is_sound_fft(call, node, operand(0)) : is_sound_fft(call, operand(0), node));
    case Routine::Gemm: return call.operands.size() == 2 && is_sound_gemm(node, operand(0), operand(1));
    case Routine::UserKernel:
      return call.fastest.value_or(0) < call.variants.size() &&
             std::ranges::none_of(
                 call.variants, [](const auto& variant) { return unmet_rule(variant).has_value(); });
    case Routine::Result:
      return call.operands.size() == 1 && operand(0).call &&
             call.result < operand(0).call->later_results.size() &&
             operand(0).call->later_results[call.result] == node.type;
  }
  return false;
}

void check_ports(const Dataflow& graph) {
  std::set<NodeId> supplied;
  NodeId last_host_result = 0;
  for (const Port& port : graph.ports) {
    const auto entry = graph.named.find(port.name);
    require(port.kind <= PortKind::HostOperator && entry != graph.named.end() && entry->second == port.node &&
                port.every >= 1 && is_sound_rate(port.max_rate) &&
                graph[port.node].layout == Layout::Interleaved,
            "a port is unsound");
    const Node& node = graph[port.node];
    require(port.kind != PortKind::HostOperator || port.every == 1, "a host operator skips steps");
    require(!port.initial || (*port.initial < graph.size() && graph[*port.initial].kind == Kind::Constant &&
                              graph[*port.initial].type == node.type),
            "a port has an unsound initial value");
    require(
        std::ranges::all_of(port.operands, [&](NodeId operand) { return operand < port.node; }) &&
            (port.kind != PortKind::HostOperator || std::exchange(last_host_result, port.node) <= port.node),
        "a host operator needs a later value");
    if (port.kind == PortKind::Actuator) continue;
    require(node.kind == (port.kind == PortKind::Sensor ? Kind::Sensor : Kind::HostResult) &&
                supplied.insert(port.node).second,
            "a port supplies the wrong field");
  }
  require(std::ranges::count_if(graph.nodes, [](const Node& node) { return node.kind >= Kind::Sensor; }) ==
              std::ssize(supplied),
          "a field has no port");
}

}  // namespace

std::optional<std::string> unmet_rule(const KernelVariant& variant) {
  const auto& [function, source, work_items, group, writes_everything] = variant;
  if (!is_sound_name(function) || source.empty()) return "a variant with a function's name and its source";
  if (work_items.rank() < 1 || work_items.rank() > 3 || !is_countable(work_items))
    return "work-items on 1 to 3 axes";
  if (group.rank() == 0) return std::nullopt;
  const auto divides = [](std::int64_t part, std::int64_t whole) { return part > 0 && whole % part == 0; };
  if (std::ranges::equal(group, work_items, divides)) return std::nullopt;
  return "a group that divides the work-items along each axis";
}

void check(const Dataflow& graph) {
  std::vector<Loadable> earlier;
  std::vector<bool> needs_state;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    check_type(node.type);
    require(node.kind <= Kind::HostResult && is_sound_name(node.name) && is_sound_view(node) &&
                std::ranges::none_of(node.scope, is_control_character),
            "a node has an unsound kind or name");
    const bool is_padded = node.kind <= Kind::Parameter || node.reduction;
    require(node.layout <= (is_padded ? Layout::Padded : Layout::Interleaved),
            "a node has an unsound layout");
    if (node.kind == Kind::Compute) {
      check_compute(node, earlier);
    } else {
      require(node.body == Expression{} && !node.reduction, "a source has a body");
    }
    require(node.call ? node.kind == Kind::Call && is_sound_call(graph, id) : node.kind != Kind::Call,
            "a call is unsound");
    require(node.kind != Kind::State ||
                (node.initial < id && !needs_state[node.initial] && graph[node.initial].type == node.type),
            "a state has an unsound initial value");
    require(!node.next || (node.kind == Kind::State && *node.next < graph.size() &&
                           graph[*node.next].type == node.type),
            "a state has an unsound next value");
    if ((node.kind == Kind::State && id != graph.clock) || node.kind == Kind::Parameter) {
      const auto entry = graph.named.find(node.name);
      require(entry != graph.named.end() && entry->second == id, "a state or parameter has no name");
    }
    needs_state.push_back(node.kind == Kind::State || node.kind == Kind::HostResult ||
                          std::ranges::any_of(node.inputs(), [&](NodeId in) { return needs_state[in]; }));
    earlier.push_back({node.type.element, node.type.axes()});
  }
  for (const auto& [name, id] : graph.named) {
    require(is_sound_name(name) && id < graph.size() && !unmet_limit(graph[id].field_type()),
            "a name is unsound");
  }
  require(!graph.clock || (*graph.clock < graph.size() && graph.is_changing_state(*graph.clock) &&
                           graph[*graph.clock].type == FieldType{{}, {2}, Element::Int32}),
          "the step count is unsound");
  check_ports(graph);
}

}  // namespace pinion::ir
