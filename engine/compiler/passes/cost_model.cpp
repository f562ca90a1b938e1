#include "passes/cost_model.hpp"

#include <algorithm>
#include <cmath>

#include "lowering/exchange.hpp"
#include "lowering/rings.hpp"

namespace pinion::compiler {

using kernels::Schedule;

std::vector<Estimate> best_stencil_schedules(const kernels::Kernel& kernel, const plan::Target& target,
                                             const std::vector<int>& depths) {
  const kernels::Stencil stencil(kernel);
  std::vector<Estimate> best;
  for (const int steps : depths) {
    Schedule s;
    s.steps = steps;
    if (target.cpu_schedules) {
      s.scheme = kernels::Scheme::Strip;
      s.lanes = target.vector_lanes;
      s.rows = 16;
      s.columns = 32;
      if (kernels::Rings(stencil).local_bytes(s) > target.local_bytes) continue;
    } else {
      s.scheme = kernels::Scheme::Tile;
      s.rows = 2;
      s.columns = 4;
      s.group_rows = 16;
      s.group_columns = 8;
      if (!tile_shape(stencil, s).is_useful() ||
          kernels::Exchange(stencil, s).local_bytes(s) > target.local_bytes)
        continue;
    }
    best.push_back({s, steps == 8 ? 1.0 : 2.0 * steps});
  }
  return best;
}

double map_seconds(const kernels::Kernel&, const plan::Target&) { return 3; }

}  // namespace pinion::compiler
