#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "lowering/stencil.hpp"

namespace pinion::kernels {

/// The rows that a strip keeps for each time level. Each phase runs some rows behind the one before it, and a
/// value that a later phase or a neighbour reads waits in a ring of rows.
class Rings {
 public:
  explicit Rings(const Stencil& stencil);

  struct Ring {
    ir::Scalar type = ir::Scalar::Float32;
    std::int64_t depth = 1;
    std::int64_t first_row = 0;  ///< Among the rows of its type in one time level.
  };
  struct Phase {
    std::int64_t lag = 0;           ///< Rows behind the states that the step starts from.
    std::vector<ir::Value> values;  ///< To print, in order. Those in `fetched` come from a ring.
    std::map<ir::Value, std::size_t> fetched;
    std::map<ir::Value, std::size_t> kept;
  };

  /// The first rings are those of the kernel's stores, in order; a uniform store's has no rows.
  std::vector<Ring> rings;
  std::vector<Phase> phases;
  std::map<ir::Scalar, std::int64_t> rows_per_level;

  std::int64_t step_lag() const { return phases.back().lag; }
  /// The numbers before and after each row, which cells at the rim read and never use.
  std::int64_t margin(const Schedule& schedule) const { return round_up(farthest_column_, schedule.lanes); }
  std::int64_t row_stride(const Schedule& schedule) const;
  /// The numbers of one type in all time levels.
  std::int64_t size(ir::Scalar type, const Schedule& schedule) const;
  std::int64_t local_bytes(const Schedule& schedule) const;

 private:
  std::size_t ring_of(ir::Value value);
  void trace(int phase);
  void size_rings();

  const Stencil& stencil_;
  const ir::Expression& body_;
  std::vector<int> writing_phase_;  ///< For each ring; -1 for a state, which the step before writes.
  std::int64_t farthest_column_ = 0;
};

}  // namespace pinion::kernels
