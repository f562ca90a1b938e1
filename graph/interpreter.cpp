#include "pinion/interpreter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>

#include "ir/access.hpp"
#include "ir/arithmetic.hpp"
#include "ir/cone.hpp"
#include "ir/contraction.hpp"

namespace pinion {
namespace {

using ir::NodeId;
using ir::Op;
using Arrays = std::map<NodeId, Array>;

/// Computes one Compute node from the arrays of its inputs.
class NodeEvaluator {
 public:
  NodeEvaluator(const ir::Node& node, const Arrays& arrays)
      : node_(node),
        type_(ir::scalar_of(node.type.element)),
        axes_(node.type.axes()),
        position_(node.extents().rank()),
        values_(node.body.code.size()),
        sources_(node.body.code.size()) {
    for (ir::Value value = 0; value < values_.size(); ++value) {
      if (node.body[value].op != Op::Load) continue;
      const Array& array = arrays.at(node.body[value].data[0]);
      sources_[value] = {&array, array.type().axes()};
    }
  }

  Array run() {
    std::vector<double> results(node_.type.count());
    for (std::int64_t flat = 0; flat < std::ssize(results); ++flat) {
      move_to(0, axes_, flat);
      results[flat] = node_.reduction ? total(*node_.reduction) : evaluate_body();
    }
    return Array(node_.type.grid, node_.type.tensor, std::move(results)).as(node_.type.element);
  }

 private:
  struct Source {
    const Array* array = nullptr;
    Shape extents;
  };

  void move_to(std::size_t first_axis, const Shape& extents, std::int64_t flat) {
    for (std::size_t axis = extents.rank(); axis-- > 0; flat /= extents[axis]) {
      position_[first_axis + axis] = flat % extents[axis];
    }
  }

  double evaluate(ir::Value value) const {
    const auto& [op, type, args, data] = node_.body[value];
    const auto index = [&](ir::Value arg) { return static_cast<std::int64_t>(values_[arg]); };
    switch (op) {
      case Op::Literal: return std::bit_cast<double>(data[0]);
      case Op::Axis: return static_cast<double>(position_[data[0]]);
      case Op::Affine: {
        std::int64_t sum = data.back();
        for (std::size_t k = 0; k < args.size(); ++k) sum += data[k] * index(args[k]);
        return static_cast<double>(sum);
      }
      case Op::Fold:
        return static_cast<double>(ir::fold_index(index(args[0]), data[0], static_cast<Border>(data[1])));
      case Op::Inside: return index(args[0]) >= 0 && index(args[0]) < data[0] ? 1 : 0;
      case Op::Load: {
        std::int64_t flat = 0;
        for (std::size_t k = 0; k < args.size(); ++k)
          flat = flat * sources_[value].extents[k] + index(args[k]);
        return sources_[value].array->at(flat);
      }
      default: {
        std::array<double, 3> x{};
        for (std::size_t k = 0; k < args.size(); ++k) x[k] = values_[args[k]];
        return ir::evaluate(op, type, x[0], x[1], x[2]);
      }
    }
  }

  /// Returns the first result.
  double evaluate_body() {
    for (ir::Value value = 0; value < values_.size(); ++value) values_[value] = evaluate(value);
    return values_[node_.body.results[0]];
  }

  double total(const ir::Reduction& reduction) {
    const bool is_tree = reduction.order == ir::Order::Tree;
    double serial_total = reduction.identity();
    std::vector<double> terms;
    for (std::int64_t flat = 0, count = reduction.extents.count(); flat < count; ++flat) {
      move_to(axes_.rank(), reduction.extents, flat);
      const double term = evaluate_body();
      if (is_tree) {
        terms.push_back(term);
      } else if (reduction.combine == Op::Fma) {
        serial_total = ir::evaluate(Op::Fma, type_, term, values_[node_.body.results[1]], serial_total);
      } else {
        serial_total = ir::evaluate(reduction.combine, type_, term, serial_total);
      }
    }
    if (!is_tree) return serial_total;
    terms = block_totals(reduction, terms, reduction.extents);
    while (terms.size() > 1) terms = block_totals(reduction, terms, {terms.size()});
    return terms[0];
  }

  std::vector<double> block_totals(const ir::Reduction& reduction, const std::vector<double>& terms,
                                   const Shape& extents) const {
    namespace tree = ir::tree;
    const std::int64_t row = extents.extents().back();
    const std::int64_t padded_row = tree::padded_row(extents);
    const std::int64_t count = tree::padded_count(extents);
    std::vector<double> totals;
    for (std::int64_t first = 0; first < count; first += tree::block) {
      std::vector<double> lanes(tree::lanes, reduction.identity());
      for (std::int64_t at = first; at < std::min(count, first + tree::block); ++at) {
        if (at % padded_row >= row) continue;
        double& lane = lanes[at % tree::lanes];
        lane = ir::evaluate(reduction.combine, type_, terms[at / padded_row * row + at % padded_row], lane);
      }
      for (std::int64_t half = tree::lanes / 2; half > 0; half /= 2) {
        for (std::int64_t lane = 0; lane < half; ++lane) {
          lanes[lane] = ir::evaluate(reduction.combine, type_, lanes[lane + half], lanes[lane]);
        }
      }
      totals.push_back(lanes[0]);
    }
    return totals;
  }

  const ir::Node& node_;
  ir::Scalar type_;
  Shape axes_;
  std::vector<std::int64_t> position_;
  std::vector<double> values_;
  std::vector<Source> sources_;
};

}  // namespace

struct Interpreter::Run {
  ir::Dataflow graph;
  Arrays sources;
  std::uint64_t steps = 0;

  /// The arrays of `roots`. Others are dropped after their last use.
  Arrays evaluate(const std::vector<NodeId>& roots) const {
    const std::vector<NodeId> order = ir::cone(graph, roots);
    std::map<NodeId, NodeId> last_use;
    for (const NodeId id : order) {
      for (const NodeId input : graph[id].inputs()) last_use[input] = id;
    }
    for (const NodeId root : roots) last_use[root] = graph.size();
    Arrays arrays;
    for (const NodeId id : order) {
      const ir::Node& node = graph[id];
      arrays.emplace(id, node.kind == ir::Kind::Compute ? NodeEvaluator(node, arrays).run() : sources.at(id));
      for (const NodeId input : node.inputs()) {
        if (last_use[input] == id) arrays.erase(input);
      }
    }
    return arrays;
  }

  /// Gives every state, all at once, the value of the node that `rule` names for it.
  void update_states(const std::function<NodeId(NodeId)>& rule) {
    std::vector<NodeId> states;
    std::vector<NodeId> roots;
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (graph[id].kind != ir::Kind::State) continue;
      states.push_back(id);
      roots.push_back(rule(id));
    }
    const Arrays arrays = evaluate(roots);
    for (const NodeId state : states) sources.insert_or_assign(state, arrays.at(rule(state)));
  }
};

Interpreter::Interpreter(const Graph& graph) : run_(std::make_unique<Run>()) {
  run_->graph = ir::contracted(*ir::Access::graph(graph));
  for (NodeId id = 0; id < run_->graph.size(); ++id) {
    if (const auto& data = run_->graph[id].data) run_->sources.emplace(id, *data);
  }
  reset();
}

Interpreter::Interpreter(Interpreter&&) noexcept = default;
Interpreter& Interpreter::operator=(Interpreter&&) noexcept = default;
Interpreter::~Interpreter() = default;

std::uint64_t Interpreter::step(std::int64_t count) {
  ir::check_step_count(count);
  for (; count > 0; --count, ++run_->steps) {
    run_->update_states([&](NodeId state) { return run_->graph[state].next.value_or(state); });
  }
  return steps();
}

void Interpreter::reset() {
  run_->update_states([&](NodeId state) { return run_->graph[state].initial; });
  run_->steps = 0;
}

std::uint64_t Interpreter::steps() const { return run_->steps; }

Array Interpreter::read(const std::string& name) const {
  const NodeId id = run_->graph.readable(name);
  return run_->evaluate({id}).at(id);
}

void Interpreter::write(const std::string& name, const Array& value) {
  run_->sources.insert_or_assign(run_->graph.writable(name), run_->graph.fitted(name, value));
}

void Interpreter::write(const std::string& name, double value) {
  write(name, ir::uniform_array(run_->graph[run_->graph.writable(name)].type, value));
}

}  // namespace pinion
