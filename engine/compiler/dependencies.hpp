#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "ir/dataflow.hpp"

namespace pinion::compiler {

/// Who loads whom, as the graph stood at construction. It keeps Boost.Graph out of the passes' headers.
class Dependencies {
 public:
  explicit Dependencies(const ir::Dataflow& dataflow);
  ~Dependencies();

  /// `roots` and all that they need, inputs first. The search includes leaves and stops at them.
  std::vector<ir::NodeId> needed_by(const std::vector<ir::NodeId>& roots,
                                    const std::function<bool(ir::NodeId)>& is_leaf) const;
  std::vector<ir::NodeId> consumers(ir::NodeId id) const;

 private:
  struct Edges;
  std::unique_ptr<Edges> edges_;
};

}  // namespace pinion::compiler
