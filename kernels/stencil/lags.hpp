#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "stencil/stencil.hpp"

namespace pinion::kernels {

/// How a stencil streams through the layers. Each phase runs some layers behind the one before it, and keeps
/// the values that a later phase or a neighbour reads.
class Lags {
 public:
  /// A Stream finds the planes in memory, and stores each result as soon as it can. A Strip is handed its
  /// states at a lag of 0, and hands them on from its last phase.
  Lags(const Stencil& stencil, Scheme scheme);

  struct Phase {
    std::int64_t lag = 0;
    std::vector<ir::Value> values;  ///< To print, in order.
    std::set<ir::Value> fetched;    ///< Those of them that are not computed here.
    std::set<ir::Value> kept;
    std::vector<std::size_t> stores;
  };
  std::vector<Phase> phases;

  /// Whether no phase computes the value.
  bool is_given(ir::Value value) const;
  /// The lag at which a kept value, or a Strip's state, is new.
  std::int64_t own_lag(ir::Value value) const {
    return is_given(value) ? 0 : phases[stencil_.phase(value)].lag;
  }

  /// The given or kept value behind one that is fetched, and how far away it lies along each axis.
  struct Fetch {
    ir::Value value;
    std::array<std::int64_t, stencil_axes> away;
  };
  Fetch fetch(ir::Value value) const;

 private:
  void trace(int phase);

  const Stencil& stencil_;
  Scheme scheme_;
};

}  // namespace pinion::kernels
