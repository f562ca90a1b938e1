#include "stencil/exchange.hpp"

#include <algorithm>

#include "stencil/tile_shape.hpp"

namespace pinion::kernels {
namespace {

std::vector<std::set<Cell>> wanted_in_tile(const Stencil& stencil, const Schedule& schedule) {
  const ir::Expression& body = stencil.kernel.body;
  std::vector<std::set<Cell>> wanted(stencil.phase_count());
  for (ir::Value value = 0; value < body.code.size(); ++value) {
    if (!stencil.is_trade(value)) continue;
    for (int k = 0; k < schedule.rows * schedule.columns; ++k) {
      const Cell cell{body[value].args[0], k / schedule.columns + body[value].data[0],
                      k % schedule.columns + body[value].data[2]};
      if (!is_in_block(cell, schedule)) wanted[stencil.phase(value)].insert(cell);
    }
  }
  return wanted;
}

}  // namespace

Exchange::Exchange(const ir::Expression& body, const Schedule& schedule,
                   const std::vector<std::set<Cell>>& wanted)
    : rows_(schedule.rows),
      columns_(schedule.columns),
      lanes_(block_lanes(schedule)),
      shuffles_(schedule.shuffles) {
  for (const std::set<Cell>& cells : wanted) add_round(body, cells);
}

Exchange::Exchange(const Stencil& stencil, const Schedule& schedule)
    : Exchange(stencil.kernel.body, schedule, wanted_in_tile(stencil, schedule)) {}

void Exchange::add_round(const ir::Expression& body, const std::set<Cell>& wanted) {
  Round& round = rounds.emplace_back();
  std::map<Area, std::int64_t> used;
  for (const Cell& cell : wanted) {
    const ir::Scalar type = body[cell.value].type;
    const std::int64_t size = ir::size_of(type) / 4;
    const Owner owner = owner_of(cell);
    words += size;
    if (is_shuffled(owner)) {
      instructions += size;
      continue;
    }
    // Wider parcels than 16 bytes, or parts of one, would meet in the same banks.
    Parcel parcel{cell, {type, lanes_ * size <= 4 ? lanes_ : 1}};
    parcel.first.column -= modulo(cell.column, parcel.area.lanes);
    for (Cell other = parcel.first; other.column < parcel.first.column + parcel.area.lanes; ++other.column) {
      if (!wanted.contains(other)) parcel = {cell, {type, 1}};
    }
    round.parcels.emplace(cell, parcel);
    if (parcel.first == cell) ++instructions;
    if (round.slots.try_emplace({owner_of(parcel.first).cell, parcel.area}, used[parcel.area]).second) {
      most_slots_[parcel.area] = std::max(most_slots_[parcel.area], ++used[parcel.area]);
      ++instructions;
      words += size * parcel.area.lanes;
    }
    farthest_rows_ = std::max(farthest_rows_, std::abs(owner.rows));
    farthest_columns_ = std::max(farthest_columns_, std::abs(owner.columns));
  }
}

Exchange::Owner Exchange::owner_of(const Cell& cell) const {
  const Cell own{cell.value, modulo(cell.row, rows_), modulo(cell.column, columns_), cell.lag};
  return {own, (cell.row - own.row) / rows_, (cell.column - own.column) / columns_};
}

std::map<Exchange::Area, std::int64_t> Exchange::area_sizes(const Schedule& schedule) const {
  std::map<Area, std::int64_t> sizes = most_slots_;
  for (auto& [area, size] : sizes) size = size * schedule.group_size() + 2 * margin(schedule);
  return sizes;
}

std::int64_t Exchange::local_bytes(const Schedule& schedule) const {
  std::int64_t bytes = 0;
  for (const auto& [area, size] : area_sizes(schedule))
    bytes += round_up(size * area.lanes * ir::size_of(area.type), 16);
  return schedule.double_buffered ? 2 * bytes : bytes;
}

}  // namespace pinion::kernels
