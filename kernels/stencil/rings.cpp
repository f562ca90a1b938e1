#include "stencil/rings.hpp"

#include <algorithm>
#include <utility>

namespace pinion::kernels {

Rings::Rings(const Stencil& stencil) : lags(stencil, Scheme::Strip) {
  const Kernel& kernel = stencil.kernel;
  for (const Store& store : kernel.stores) rings.push_back({kernel.type_of(store), store.uniform ? 0 : 1});
  for (const Lags::Phase& phase : lags.phases) {
    for (const ir::Value fetched : phase.fetched) {
      const auto [value, away] = lags.fetch(fetched);
      const ir::Instruction& held = kernel.body[value];
      const std::size_t number =
          numbers_.try_emplace(value, lags.is_given(value) ? held.data[0] : rings.size()).first->second;
      if (number == rings.size()) rings.push_back({held.type});
      Ring& ring = rings[number];
      ring.depth = std::max(ring.depth, phase.lag - away[0] - lags.own_lag(value) + 1);
      ring.is_read_sideways = ring.is_read_sideways || away[2] != 0;
      farthest_row_ = std::max(farthest_row_, std::abs(away[1]));
      farthest_column_ = std::max(farthest_column_, std::abs(away[2]));
    }
  }
  for (std::size_t number = 0; Ring & ring : rings) {
    ring.is_shared = number++ >= kernel.stores.size() && ring.depth == 1;
    if (ring.depth == 0) continue;
    std::int64_t& count = ring.is_shared ? layers[ring.type].shared : layers[ring.type].per_level;
    ring.first_layer = std::exchange(count, count + ring.depth);
  }
}

Rings::Layout Rings::layout(const Schedule& schedule, const TileShape& shape) const {
  const std::int64_t margin = round_up(farthest_column_, schedule.lanes);
  const std::int64_t row_stride = shape.whole[2] + (shape.has_closed_rows ? 2 : 1) * margin;
  Layout layout{margin, row_stride, shape.whole[1] * row_stride, farthest_row_ * row_stride + margin};
  for (const auto& [type, counts] : layers) {
    layout.sizes[type] =
        (counts.shared + (schedule.steps + 1) * counts.per_level) * layout.layer_stride + 2 * layout.lead;
    layout.bytes += layout.sizes[type] * ir::size_of(type);
  }
  return layout;
}

}  // namespace pinion::kernels
