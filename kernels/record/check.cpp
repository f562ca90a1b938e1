#include "ir/check.hpp"

#include <algorithm>
#include <bit>

#include "ir/fail.hpp"
#include "ir/limits.hpp"
#include "record/kernel.hpp"
#include "stencil/stream_layout.hpp"
#include "stencil/tile_shape.hpp"

namespace pinion::kernels {
namespace {

constexpr std::size_t max_rank = ir::max_inner_rank + 2;

bool is_between(std::int64_t value, std::int64_t low, std::int64_t high) {
  return value >= low && value <= high;
}
bool is_width(std::int32_t lanes) { return is_between(lanes, 1, 16) && std::has_single_bit(unsigned(lanes)); }

void check(const Register& reg) {
  require(ir::is_stored(reg.element) && reg.extents.rank() <= max_rank && ir::is_countable(reg.extents),
          "a register is unsound");
  std::int64_t planes = 1;
  for (std::size_t axis = 0; axis < reg.extents.rank() && planes < reg.interleaved; ++axis)
    planes *= reg.extents[axis];
  require(planes == reg.interleaved && (planes == 1 || reg.pitch() == reg.row_length()),
          "a register has an unsound layout");
}

/// `copies`: how often the body is printed for each cell.
bool is_sound_block(const Kernel& kernel, std::int64_t copies) {
  const Schedule& s = kernel.schedule;
  const std::int64_t cells = std::int64_t{s.rows} * s.columns;
  const std::int64_t planes = std::ranges::count(kernel.stores, false, &Store::uniform);
  return s.lanes == 1 &&
         cells * copies <=
             max_tile_instructions / std::max(std::ssize(kernel.body.code), std::ssize(kernel.stores)) &&
         cells * planes * s.group_size() <= max_tile_numbers &&
         (!s.shuffles || (32 % s.group_columns == 0 && s.group_size() % 32 == 0));
}

bool is_sound_schedule(const Kernel& kernel) {
  const Schedule& s = kernel.schedule;
  if (!is_width(s.lanes) || !is_width(s.maths_lanes) || !is_between(s.rows, 1, 1 << 20) ||
      !is_between(s.columns, 1, 1 << 20) || !is_between(s.group_rows, 1, 1024) ||
      !is_between(s.group_columns, 1, 1024) || !is_between(s.steps, 1, max_steps_per_launch) ||
      !is_between(s.registers, 0, 255) || !is_between(s.groups, 1, 1 << 20) ||
      !is_between(s.layers, 1, 1 << 20) || !is_between(s.unrolled, 1, max_unrolled_layers) ||
      s.phases_per_trade < 1 || (s.loads_neighbours && s.scheme != Scheme::Stream)) {
    return false;
  }
  if (s.is_stencil() ? kernel.reduction || kernel.domain.rank() != stencil_axes
                     : s.scheme != scheme_for(kernel.reduction))
    return false;
  if (kernel.reduction && kernel.stores.size() > max_reduction_stores) return false;
  const std::int64_t row = kernel.domain.extents().back();
  switch (s.scheme) {
    case Scheme::Map:
      return s.columns % s.lanes == 0 && s.lanes <= row &&
             (!s.turns || (!kernel.reduction && kernel.domain.rank() > 1 &&
                           kernel.body.code.size() <= max_turned_instructions));
    case Scheme::Tree:
      return ir::tree::lanes % (std::int64_t{s.lanes} * s.group_columns) == 0 &&
             (!s.spreads_terms() || (s.group_rows == ir::tree::terms_per_lane && kernel.domain.count() == 1));
    case Scheme::Scan:
      return s.columns % s.lanes == 0 && s.columns * kernel.stores.size() <= max_scan_numbers &&
             (kernel.reduction->axis + 1 == kernel.domain.rank() || row % s.lanes == 0) &&
             (s.group_size() == 1 || (s.columns == s.lanes && s.lanes <= 4 && s.group_size() <= 256));
    case Scheme::Scatter:
      return kernel.domain.rank() == 1 && row <= INT32_MAX &&
             (s.groups - 1) * s.group_size() * s.lanes <= kernel.reduction->extents.count() / 2;
    case Scheme::Tile: return kernel.domain[1] == 1 && is_sound_block(kernel, 1);
    case Scheme::Stream: return is_sound_block(kernel, std::int64_t{s.steps} * s.unrolled);
    case Scheme::Strip: return s.group_size() == 1 && s.columns % s.lanes == 0;
  }
  return false;
}

void check_store(const Kernel& kernel, const Store& store) {
  require(store.output < kernel.outputs.size(), "a store has no register");
  const Register& output = kernel.outputs[store.output];
  const std::int64_t size = kernel.plane_size(store);
  const bool is_term = kernel.stores_terms(store);
  const bool in_rows = size > 1 && (kernel.schedule.scheme != Scheme::Tree || is_term);
  require(!is_term || kernel.domain.count() == 1, "several points would store one term");
  require(!store.combine || store.combine == ir::Op::Add || store.combine == ir::Op::Min ||
              store.combine == ir::Op::Max,
          "a store has an unsound reduction");
  require(
      is_between(store.plane, 0, output.extents.count() / size - 1) &&
          (!in_rows || output.row_length() == (is_term ? kernel.extents() : kernel.domain).extents().back()),
      "a store lies outside its register");
  const bool is_scatter = kernel.schedule.scheme == Scheme::Scatter;
  require(!is_scatter || (output.element == Element::Int32 && output.extents.count() <= 2 * size),
          "a scatter has an unsound register");
  require(output.interleaved == 1 || kernel.schedule.scheme == Scheme::Map, "a store has an unsound layout");
  require(store.source ? kernel.schedule.is_stencil() && *store.source < kernel.inputs.size() &&
                             kernel.inputs[*store.source] == output
                       : !store.uniform && kernel.schedule.steps == 1,
          "a store has an unsound source");
}

void check(const TileShape& shape) {
  require(shape.is_useful(), "a tile is all halo");
  require(shape.halos(0) <= max_halo && shape.halos(1) <= max_halo && shape.halos(2) <= max_halo &&
              shape.whole[1] * shape.whole[2] <= max_layer_cells,
          "a tile is too large");
}

void check_stencil(const Kernel& kernel) {
  for (const ir::Instruction& instruction : kernel.body.code) {
    require(instruction.op != ir::Op::Carried || kernel.stores[instruction.data[0]].source,
            "a result is no state");
    if (instruction.op != ir::Op::Neighbour) continue;
    require(kernel.schedule.scheme != Scheme::Tile || instruction.data[1] == 0,
            "a tile has no rows in its layers");
    for (const std::int64_t distance : instruction.data) {
      require(std::abs(distance) <= max_neighbour_distance, "a neighbour is too far away");
    }
  }
  const Stencil stencil(kernel);
  for (std::size_t k = 0; k < kernel.stores.size(); ++k) {
    require(!kernel.stores[k].uniform || stencil.is_uniform(kernel.body.results[k]),
            "a uniform store varies");
  }
  const Schedule& schedule = kernel.schedule;
  if (schedule.scheme != Scheme::Stream) return check(TileShape(stencil, schedule));
  const Chain chain(kernel, schedule.steps);
  check(TileShape(chain.stencil, schedule));
  require(StreamLayout(chain, schedule).words() * schedule.group_size() <= max_tile_numbers,
          "a stream holds too much");
}

}  // namespace

void check(const Kernel& kernel) {
  std::vector<ir::Loadable> sources;
  for (const Register& input : kernel.inputs) {
    check(input);
    sources.push_back({input.element, input.extents});
  }
  for (const Register& output : kernel.outputs) check(output);
  require(is_between(static_cast<std::int64_t>(kernel.domain.rank()), 1, max_rank) &&
              ir::is_countable(kernel.domain),
          "a kernel has an unsound domain");
  if (kernel.reduction) ir::check(*kernel.reduction, kernel.domain);
  require(!kernel.stores.empty() && !kernel.body.code.empty(), "a kernel computes nothing");
  require(is_sound_schedule(kernel), "a kernel has an unsound schedule");
  require(kernel.schedule.scheme != Scheme::Tree || ir::is_countable(kernel.extents()),
          "a reduction is too large");

  std::vector<ir::Scalar> types;
  for (const Store& store : kernel.stores) {
    check_store(kernel, store);
    types.push_back(kernel.type_of(store));
  }
  ir::check(kernel.body, kernel.extents(), sources,
            kernel.schedule.is_stencil() ? std::span(types) : std::span<ir::Scalar>());
  const std::size_t per_store = ir::results_per_value(kernel.reduction);
  require(kernel.body.results.size() == types.size() * per_store, "a kernel has the wrong count of results");
  for (std::size_t k = 0; k < kernel.body.results.size(); ++k) {
    require(kernel.body[kernel.body.results[k]].type == types[k / per_store], "a result has the wrong type");
  }
  if (kernel.schedule.is_stencil()) check_stencil(kernel);
}

}  // namespace pinion::kernels
