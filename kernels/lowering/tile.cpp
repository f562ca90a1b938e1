#include <algorithm>

#include "lowering/exchange.hpp"
#include "lowering/lower.hpp"
#include "lowering/tile_block.hpp"

namespace pinion::kernels {
namespace {

using ir::Op;
using ir::Value;

/// Each work-item loads a block of cells into registers, advances it `steps` times, and stores the cells that
/// are still right. Tiles overlap by their halos.
class TileLowering {
 public:
  TileLowering(Source& source, const Kernel& kernel)
      : source_(source),
        kernel_(kernel),
        body_(kernel.body),
        schedule_(kernel.schedule),
        stencil_(kernel),
        exchange_(stencil_, schedule_),
        shape_(tile_shape(stencil_, schedule_)),
        printer_(source, kernel, ir::whole_axes(kernel.domain)),
        block_(source, printer_, kernel, shape_) {}

  Geometry run() {
    for (const auto& [type, size] : exchange_.area_sizes(schedule_)) {
      source_.line("local {0} traded_{0}[{1}], *own_{0};", type_name(type),
                   schedule_.double_buffered ? 2 * size : size);
    }
    block_.load();
    for (Value value = 0; value < body_.code.size(); ++value) {
      block_.each_cell([&](int row, int column) { bind_what_never_changes(value, row, column); });
    }
    advance();
    block_.store();
    return {shape_.count(kernel_.domain), schedule_.group_size(), exchange_.local_bytes(schedule_)};
  }

 private:
  /// Cells that must hold the same number share a key.
  Cell key(Value value, std::int64_t row, std::int64_t column) const {
    return {value, stencil_.varies_along(value, 0) ? row : 0, stencil_.varies_along(value, 1) ? column : 0};
  }

  /// Positions, states and fields have fixed names. Steady uniform values are printed here, as barriers keep
  /// a driver from moving their loads out of the loop.
  void bind_what_never_changes(Value value, int row, int column) {
    const ir::Instruction& instruction = body_[value];
    const Cell cell = key(value, row, column);
    if (instruction.op == Op::Axis) {
      codes_[cell] = block_.position(instruction.data[0], instruction.data[0] == 0 ? row : column);
    } else if (instruction.op == Op::Carried) {
      codes_[cell] = {block_.state(instruction.data[0], row, column)};
    } else if (const auto field = block_.field(value, row, column)) {
      codes_[cell] = {*field};
    } else if (stencil_.is_uniform(value) && stencil_.is_steady(value)) {
      print(printer_, value, row, column);
    }
  }

  void advance() {
    source_.line("int side = 0;");
    const auto& interior = stencil_.interior;
    const auto fits = [&](std::size_t axis) {
      return (*interior)[axis].high - (*interior)[axis].low >= shape_.whole[axis] - 1;
    };
    const bool has_interior_tiles =
        interior && *interior != ir::whole_axes(kernel_.domain) && fits(0) && fits(1);
    if (has_interior_tiles) {
      const auto& box = *interior;
      const auto inner =
          source_.block("if (top >= {} && top <= {} && left >= {} && left <= {})", box[0].low,
                        box[0].high - shape_.whole[0] + 1, box[1].low, box[1].high - shape_.whole[1] + 1);
      Printer printer(source_, kernel_, box);
      time_loop(printer);
    }
    const auto outer = source_.block("{}", has_interior_tiles ? "else" : "");
    time_loop(printer_);
  }

  void time_loop(Printer& printer) {
    const std::map<Cell, Code> outside_loop = codes_;
    // With one step in the loop a driver keeps each state's old and new values apart, in twice the registers.
    if (schedule_.steps > 1) source_.line("#pragma unroll 2");
    const auto each_step = source_.block("for (int step = 0; step < steps; ++step)");
    std::vector<std::vector<Value>> phases(stencil_.phase_count());
    for (Value value = 0; value < body_.code.size(); ++value) phases[stencil_.phase(value)].push_back(value);
    for (std::size_t phase = 0; phase < phases.size(); ++phase) {
      publish(exchange_.phases[phase]);
      block_.each_cell([&](int row, int column) {
        for (const Value value : phases[phase]) print(printer, value, row, column);
      });
    }
    // States change together, and a result may be another state's name.
    std::map<std::string, std::string> updates;
    for (std::size_t k = 0; k < kernel_.stores.size(); ++k) {
      block_.each_cell([&](int row, int column) {
        std::string& update = updates[block_.state(k, row, column)];
        if (!update.empty()) return;
        update = source_.define(type_name(kernel_.type_of(kernel_.stores[k])),
                                codes_.at(key(body_.results[k], row, column)).text);
      });
    }
    for (const auto& [state, update] : updates) source_.line("{} = {};", state, update);
    codes_ = outside_loop;
  }

  void print(Printer& printer, Value value, int row, int column) {
    const Cell cell = key(value, row, column);
    if (codes_.contains(cell)) return;
    const ir::Instruction& instruction = body_[value];
    if (stencil_.is_trade(value)) {
      codes_[cell] = receive({instruction.args[0], row + instruction.data[0], column + instruction.data[1]},
                             exchange_.phases[stencil_.phase(value)]);
      return;
    }
    if (is_always_inside(stencil_, schedule_, value, {row, column})) {
      codes_[cell] = {"true"};
      return;
    }
    std::vector<Code> args;
    for (const Value arg : instruction.args) args.push_back(codes_.at(key(arg, row, column)));
    codes_[cell] = printer.print(value, args);
  }

  std::string slot(const Cell& cell, std::int64_t number, std::int64_t items_away) const {
    return fmt::format("own_{}[{}]", type_name(body_[cell.value].type),
                       number * schedule_.group_size() + items_away);
  }

  void publish(const Exchange::Phase& phase) {
    received_.clear();
    if (phase.slots.empty()) return;
    source_.line("{}", schedule_.double_buffered ? "side ^= 1;" : "barrier(CLK_LOCAL_MEM_FENCE);");
    // A pointer and constant offsets need no address arithmetic at each slot.
    for (const auto& [type, size] : exchange_.area_sizes(schedule_)) {
      source_.line("own_{0} = traded_{0} + (side * {1} + {2} + id);", type_name(type), size,
                   exchange_.margin(schedule_));
    }
    for (const auto& [cell, number] : phase.slots) {
      source_.line("{} = {};", slot(cell, number, 0), codes_.at(key(cell.value, cell.row, cell.column)).text);
    }
    source_.line("barrier(CLK_LOCAL_MEM_FENCE);");
  }

  Code receive(const Cell& cell, const Exchange::Phase& phase) {
    const Exchange::Owner owner = exchange_.owner_of(cell);
    const Code& own = codes_.at(key(cell.value, owner.cell.row, owner.cell.column));
    if (owner.rows == 0 && owner.columns == 0) return own;
    Code& received = received_[cell];
    if (!received.text.empty()) return received;
    const ir::Scalar type = body_[cell.value].type;
    const std::int64_t items_away = owner.rows * schedule_.group_columns + owner.columns;
    return received = {
               source_.define(type_name(type), exchange_.is_shuffled(owner)
                                                   ? shuffle(own.text, type, items_away)
                                                   : slot(cell, phase.slots.at(owner.cell), items_away))};
  }

  /// `text` as another work-item of the warp holds it.
  std::string shuffle(const std::string& text, ir::Scalar type, std::int64_t items_away) {
    const auto word = [&](const std::string& bits) {
      const std::string name = source_.fresh_name();
      source_.line(
          R"(uint {0}; asm volatile("shfl.sync.{1}.b32 %0, %1, {2}, {3}, -1;" : "=r"({0}) : "r"({4}));)",
          name, items_away < 0 ? "up" : "down", std::min<std::int64_t>(std::abs(items_away), 31),
          items_away < 0 ? 0 : 31, bits);
      return name;
    };
    if (type != ir::Scalar::Float64)
      return fmt::format("as_{}({})", type_name(type), word(fmt::format("as_uint({})", text)));
    const std::string low = word(fmt::format("as_uint2({}).x", text));
    return fmt::format("as_double((uint2)({}, {}))", low, word(fmt::format("as_uint2({}).y", text)));
  }

  Source& source_;
  const Kernel& kernel_;
  const ir::Expression& body_;
  const Schedule& schedule_;
  Stencil stencil_;
  Exchange exchange_;
  TileShape shape_;
  Printer printer_;
  TileBlock block_;
  std::map<Cell, Code> codes_;
  std::map<Cell, Code> received_;
};

}  // namespace

Geometry lower_tile(Source& source, const Kernel& kernel) { return TileLowering(source, kernel).run(); }

}  // namespace pinion::kernels
