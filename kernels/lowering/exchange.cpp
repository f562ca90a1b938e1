#include "lowering/exchange.hpp"

#include <algorithm>

namespace pinion::kernels {

Exchange::Exchange(const Stencil& stencil, const Schedule& schedule)
    : phases(stencil.phase_count()),
      rows_(schedule.rows),
      columns_(schedule.columns),
      shuffles_(schedule.shuffles) {
  const ir::Expression& body = stencil.kernel.body;
  std::vector<std::set<Cell>> wanted(phases.size());
  for (ir::Value value = 0; value < body.code.size(); ++value) {
    if (!stencil.is_trade(value)) continue;
    for (std::int64_t cell = 0; cell < rows_ * columns_; ++cell) {
      const std::int64_t row = cell / columns_ + body[value].data[0];
      const std::int64_t column = cell % columns_ + body[value].data[1];
      if (row >= 0 && row < rows_ && column >= 0 && column < columns_) continue;
      wanted[stencil.phase(value)].insert({body[value].args[0], row, column});
    }
  }
  for (std::size_t number = 0; number < phases.size(); ++number) {
    Phase& phase = phases[number];
    std::map<ir::Scalar, std::int64_t> used;
    for (const Cell& cell : wanted[number]) {
      const Owner owner = owner_of(cell);
      ++(is_shuffled(owner) ? phase.shuffles : phase.reads);
      if (is_shuffled(owner)) continue;
      const ir::Scalar type = body[cell.value].type;
      if (phase.slots.try_emplace(owner.cell, used[type]).second) ++used[type];
      most_slots_[type] = std::max(most_slots_[type], used[type]);
      farthest_rows_ = std::max(farthest_rows_, std::abs(owner.rows));
      farthest_columns_ = std::max(farthest_columns_, std::abs(owner.columns));
    }
  }
}

Exchange::Owner Exchange::owner_of(const Cell& cell) const {
  const Cell own{cell.value, modulo(cell.row, rows_), modulo(cell.column, columns_)};
  return {own, (cell.row - own.row) / rows_, (cell.column - own.column) / columns_};
}

std::map<ir::Scalar, std::int64_t> Exchange::area_sizes(const Schedule& schedule) const {
  std::map<ir::Scalar, std::int64_t> sizes = most_slots_;
  for (auto& [type, size] : sizes) size = size * schedule.group_size() + 2 * margin(schedule);
  return sizes;
}

std::int64_t Exchange::local_bytes(const Schedule& schedule) const {
  std::int64_t bytes = 0;
  for (const auto& [type, size] : area_sizes(schedule)) bytes += size * ir::size_of(type);
  return schedule.double_buffered ? 2 * bytes : bytes;
}

}  // namespace pinion::kernels
