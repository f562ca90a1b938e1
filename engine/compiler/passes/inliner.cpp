#include "passes/inliner.hpp"

#include <algorithm>

namespace pinion::compiler {
namespace {

using ir::Values;

constexpr NodeId stand_in = UINT32_MAX;

}  // namespace

const Values& Inliner::results_of(NodeId member, const Values& position) {
  for (wanted_ = {{member, position}}; !wanted_.empty();) {
    if (written_.contains(wanted_.back())) {
      wanted_.pop_back();
    } else {
      attempt(Instance(wanted_.back()));
    }
  }
  return written_.at({member, position});
}

/// If members that it reads are not yet written, asks for them and goes on with a stand-in. An index that
/// is computed from one is known only at a later attempt.
void Inliner::attempt(const Instance& instance) {
  const auto waiting = std::ssize(wanted_);
  Values results = builder_.splice(
      graph_[instance.first].body, instance.second, [&](NodeId source, ir::Scalar type, const Values& at) {
        if (!members_.contains(source)) return draft_.load(builder_, graph_, source, at);
        if (const auto found = written_.find({source, at}); found != written_.end()) return found->second[0];
        if (std::ranges::none_of(at, [&](ir::Value index) { return needs_stand_in(index); }))
          wanted_.emplace_back(source, at);
        return builder_.load(stand_in, type, {builder_.index(stand_ins_++)});
      });
  std::reverse(wanted_.begin() + waiting, wanted_.end());
  if (std::ssize(wanted_) == waiting) written_.emplace(instance, std::move(results));
}

bool Inliner::needs_stand_in(ir::Value value) {
  while (needs_stand_in_.size() <= value) {
    const auto& [op, type, args, data] = builder_[static_cast<ir::Value>(needs_stand_in_.size())];
    needs_stand_in_.push_back((op == ir::Op::Load && data[0] == stand_in) ||
                              std::ranges::any_of(args, [&](ir::Value arg) { return needs_stand_in_[arg]; }));
  }
  return needs_stand_in_[value];
}

}  // namespace pinion::compiler
