#pragma once

#include <map>
#include <set>
#include <vector>

#include "compilation.hpp"

namespace pinion::compiler {

/// Writes each member at each position at which it is needed, once, and without recursion. Other nodes are
/// loaded from memory.
class Inliner {
 public:
  Inliner(const ir::Dataflow& graph, const std::set<NodeId>& members, Draft& draft, ir::Builder& builder)
      : graph_(graph), members_(members), draft_(draft), builder_(builder) {}

  const ir::Values& results_of(NodeId member, const ir::Values& position);

 private:
  using Instance = std::pair<NodeId, ir::Values>;

  void attempt(const Instance& instance);
  bool needs_stand_in(ir::Value value);

  const ir::Dataflow& graph_;
  const std::set<NodeId>& members_;
  Draft& draft_;
  ir::Builder& builder_;
  std::map<Instance, ir::Values> written_;
  std::vector<Instance> wanted_;
  std::vector<bool> needs_stand_in_;
  std::int64_t stand_ins_ = 0;
};

}  // namespace pinion::compiler
