#include "pinion/interpreter.hpp"

#include <algorithm>

#include "interpreter/evaluator.hpp"
#include "ir/access.hpp"
#include "ir/cone.hpp"
#include "ir/contraction.hpp"
#include "ports/timeline.hpp"

namespace pinion {

using interpreter::Arrays;
using ir::NodeId;

class Interpreter::Run : ports::Stage {
 public:
  explicit Run(ir::Dataflow graph) : graph_(std::move(graph)) {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (const auto& data = graph_[id].data) sources_.emplace(id, *data);
    }
  }

  ports::Timeline& timeline() { return timeline_; }

 private:
  void initialise() override {
    update_states([&](NodeId state) { return graph_[state].initial; });
  }

  void advance(std::uint64_t steps) override {
    for (; steps > 0; --steps)
      update_states([&](NodeId state) { return graph_[state].next.value_or(state); });
  }

  void finish() override {}
  Array get(NodeId id) override { return evaluate({id}).at(id); }
  void set(NodeId id, const Array& value) override { sources_.insert_or_assign(id, value); }

  std::span<std::byte> slot(std::size_t port, std::size_t number) override {
    return slots_.try_emplace({port, number}, graph_[graph_.ports[port].node].type.bytes()).first->second;
  }

  void show(std::size_t port, std::size_t number) override {
    const NodeId id = graph_.ports[port].node;
    set(id, ir::make_array(graph_[id].type, [&](std::span<std::byte> to) {
          std::ranges::copy(slot(port, number), to.begin());
        }));
  }

  void capture(std::size_t port, std::size_t number) override {
    std::ranges::copy(get(graph_.ports[port].node).bytes(), slot(port, number).begin());
  }

  Array evaluate(NodeId id, const Arrays& inputs) const {
    const ir::Node& node = graph_[id];
    if (node.is_source()) return sources_.at(id);
    return node.call ? interpreter::evaluate_call(node, inputs) : interpreter::evaluate_compute(node, inputs);
  }

  /// The arrays of `roots`. Others are dropped after their last use.
  Arrays evaluate(const std::vector<NodeId>& roots) const {
    const std::vector<NodeId> order = ir::cone(graph_, roots);
    std::map<NodeId, NodeId> last_use;
    for (const NodeId id : order) {
      for (const NodeId input : graph_[id].inputs()) last_use[input] = id;
    }
    for (const NodeId root : roots) last_use[root] = graph_.size();
    Arrays arrays;
    for (const NodeId id : order) {
      arrays.emplace(id, evaluate(id, arrays));
      for (const NodeId input : graph_[id].inputs()) {
        if (last_use[input] == id) arrays.erase(input);
      }
    }
    return arrays;
  }

  /// Gives every state, all at once, the value of the node that `rule` names for it.
  void update_states(const std::function<NodeId(NodeId)>& rule) {
    std::vector<NodeId> states;
    std::vector<NodeId> roots;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].kind != ir::Kind::State) continue;
      states.push_back(id);
      roots.push_back(rule(id));
    }
    const Arrays arrays = evaluate(roots);
    for (const NodeId state : states) set(state, arrays.at(rule(state)));
  }

  ir::Dataflow graph_;
  Arrays sources_;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::byte>> slots_;
  ports::Timeline timeline_{graph_, *this};
};

Interpreter::Interpreter(const Graph& graph)
    : run_(std::make_unique<Run>(ir::contracted(*ir::Access::graph(graph)))) {
  reset();
}

Interpreter::Interpreter(Interpreter&&) noexcept = default;
Interpreter& Interpreter::operator=(Interpreter&&) noexcept = default;
Interpreter::~Interpreter() = default;

std::uint64_t Interpreter::step(std::int64_t count) {
  run_->timeline().step(count);
  return steps();
}

void Interpreter::reset() { run_->timeline().reset(); }
std::uint64_t Interpreter::steps() const { return run_->timeline().steps(); }
Array Interpreter::read(const std::string& name) const { return run_->timeline().read(name); }
void Interpreter::write(const std::string& name, const Array& value) { run_->timeline().write(name, value); }
void Interpreter::write(const std::string& name, double value) { run_->timeline().write(name, value); }

}  // namespace pinion
