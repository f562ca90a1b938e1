#include "lowering/cells.hpp"

#include <algorithm>

namespace pinion::kernels {
namespace {

std::string name_of(const Exchange::Area& area) { return type_name(area.type, area.lanes); }

}  // namespace

Cells::Cells(Source& source, const Stencil& stencil, const TileShape& shape, const Exchange& exchange,
             std::function<std::string(const Cell&)> held)
    : source_(source),
      stencil_(stencil),
      schedule_(stencil.kernel.schedule),
      shape_(shape),
      exchange_(exchange),
      held_(std::move(held)) {
  for (const auto& [area, size] : exchange.area_sizes(schedule_))
    source.line("local {0} traded_{0}[{1}], *own_{0};", name_of(area),
                schedule_.double_buffered ? 2 * size : size);
  source.line("int side = 0;");
}

Cell Cells::key(ir::Value value, std::int64_t row, std::int64_t column) const {
  return {value, stencil_.varies_along(value, block_row_axis(schedule_)) ? row : 0,
          stencil_.varies_along(value, 2) ? column : 0};
}

void Cells::compute(Printer& printer, ir::Value value, std::int64_t row, std::int64_t column) {
  const Cell cell = key(value, row, column);
  if (codes.contains(cell)) return;
  std::vector<Code> args;
  for (const ir::Value arg : stencil_.kernel.body[value].args) args.push_back(at(arg, row, column));
  codes[cell] = is_always_inside(stencil_, schedule_, shape_, value, row, column)
                    ? Code{"true"}
                    : printer.print(value, args);
}

std::string Cells::slot(const Exchange::Parcel& parcel, std::int64_t items_away) const {
  return fmt::format("own_{}[{}]", name_of(parcel.area),
                     round_->slots.at(parcel) * schedule_.group_size() + items_away);
}

void Cells::start_round(std::size_t round) {
  round_ = &exchange_.rounds[round];
  received_.clear();
  if (round_->slots.empty()) return;
  source_.line("{}", schedule_.double_buffered ? "side ^= 1;" : "barrier(CLK_LOCAL_MEM_FENCE);");
  // A pointer and constant offsets need no address arithmetic at each slot.
  for (const auto& [area, size] : exchange_.area_sizes(schedule_)) {
    source_.line("own_{0} = traded_{0} + (side * {1} + {2} + id);", name_of(area), size,
                 exchange_.margin(schedule_));
  }
  for (const auto& [parcel, number] : round_->slots) {
    std::vector<std::string> numbers;
    for (Cell cell = parcel.first; std::ssize(numbers) < parcel.area.lanes; ++cell.column)
      numbers.push_back(held_(cell));
    source_.line("{} = {};", slot(parcel, 0), vector_of(parcel.area.type, numbers));
  }
  source_.line("barrier(CLK_LOCAL_MEM_FENCE);");
}

std::string Cells::receive(const Cell& cell) {
  const bool is_shuffled = exchange_.is_shuffled(exchange_.owner_of(cell));
  const Exchange::Parcel parcel = is_shuffled
                                      ? Exchange::Parcel{cell, {stencil_.kernel.body[cell.value].type, 1}}
                                      : round_->parcels.at(cell);
  std::string& received = received_[parcel];
  if (received.empty()) {
    const Exchange::Owner owner = exchange_.owner_of(parcel.first);
    const std::int64_t items_away = owner.rows * schedule_.group_columns + owner.columns;
    received = source_.define(name_of(parcel.area),
                              is_shuffled ? shuffle(held_(owner.cell), parcel.area.type, items_away)
                                          : slot({owner.cell, parcel.area}, items_away));
  }
  return lane_of(received, static_cast<int>(cell.column - parcel.first.column), parcel.area.lanes);
}

/// `text` as another work-item of the warp holds it.
std::string Cells::shuffle(const std::string& text, ir::Scalar type, std::int64_t items_away) {
  const auto word = [&](const std::string& bits) {
    const std::string name = source_.fresh_name();
    source_.line(
        R"(uint {0}; asm volatile("shfl.sync.{1}.b32 %0, %1, {2}, {3}, -1;" : "=r"({0}) : "r"({4}));)", name,
        items_away < 0 ? "up" : "down", std::min<std::int64_t>(std::abs(items_away), 31),
        items_away < 0 ? 0 : 31, bits);
    return name;
  };
  if (type != ir::Scalar::Float64)
    return fmt::format("as_{}({})", type_name(type), word(fmt::format("as_uint({})", text)));
  const std::string low = word(fmt::format("as_uint2({}).x", text));
  return fmt::format("as_double((uint2)({}, {}))", low, word(fmt::format("as_uint2({}).y", text)));
}

}  // namespace pinion::kernels
