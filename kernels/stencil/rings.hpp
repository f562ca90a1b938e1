#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "stencil/lags.hpp"
#include "stencil/tile_shape.hpp"

namespace pinion::kernels {

/// The layers that a strip keeps for each time level, in a ring for each state and each kept value.
class Rings {
 public:
  explicit Rings(const Stencil& stencil);

  struct Ring {
    ir::Scalar type = ir::Scalar::Float32;
    std::int64_t depth = 1;
    /// It is read before the next time level writes it, so one layer serves them all.
    bool is_shared = false;
    std::int64_t first_layer = 0;  ///< Among the layers of its type in one time level, or those shared.
    bool is_read_sideways = false;
  };

  Lags lags;
  /// The first rings are those of the kernel's stores, in order; a uniform store's has no layers.
  std::vector<Ring> rings;
  /// The shared layers of a type come first, then those of each time level.
  struct Layers {
    std::int64_t shared = 0;
    std::int64_t per_level = 0;
  };
  std::map<ir::Scalar, Layers> layers;

  /// That of a state or a kept value.
  std::size_t ring_of(ir::Value value) const { return numbers_.at(value); }
  std::int64_t step_lag() const { return lags.phases.back().lag; }

  /// In numbers.
  struct Layout {
    /// Beside each row. Cells at the rim read it, and use it only in closed rows.
    std::int64_t margin;
    std::int64_t row_stride;
    std::int64_t layer_stride;
    /// Before the first layer and after the last.
    std::int64_t lead;
    /// Of each type, in all time levels.
    std::map<ir::Scalar, std::int64_t> sizes;
    std::int64_t bytes = 0;
  };
  Layout layout(const Schedule& schedule, const TileShape& shape) const;

 private:
  std::map<ir::Value, std::size_t> numbers_;
  std::int64_t farthest_row_ = 0;
  std::int64_t farthest_column_ = 0;
};

}  // namespace pinion::kernels
