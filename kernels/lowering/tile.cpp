#include <fmt/ranges.h>

#include "lowering/block.hpp"
#include "lowering/cells.hpp"
#include "lowering/lower.hpp"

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
        shape_(stencil_, schedule_),
        printer_(source, kernel, ir::whole_axes(kernel.domain)),
        block_(source, printer_, kernel, shape_),
        cells_(source, stencil_, shape_, exchange_,
               [this](const Cell& cell) { return cells_.at(cell.value, cell.row, cell.column).text; }) {}

  Geometry run() {
    load();
    for (Value value = 0; value < body_.code.size(); ++value) {
      block_.each_cell([&](int row, int column) { bind_what_never_changes(value, row, column); });
    }
    advance();
    store();
    return {shape_.count(kernel_.domain), schedule_.group_size(), exchange_.local_bytes(schedule_)};
  }

 private:
  std::string state(std::size_t store, std::int64_t row, std::int64_t column) const {
    return kernel_.stores[store].uniform ? fmt::format("state{}", store)
                                         : fmt::format("state{}_{}_{}", store, row, column);
  }

  /// The variable for a cell of a state or a field.
  std::string variable(const Cell& cell) const {
    const ir::Instruction& instruction = body_[cell.value];
    if (instruction.op == Op::Carried) return state(instruction.data[0], cell.row, cell.column);
    return fmt::format("field{}_{}_{}", cell.value, cell.row, cell.column);
  }

  template <class Name>
  void declare(ir::Scalar type, Name name) {
    std::vector<std::string> names;
    block_.each_cell([&](int row, int column) { names.push_back(name(row, column)); });
    source_.line("{} {};", type_name(type), fmt::join(names, ", "));
  }

  void load() {
    for (std::size_t k = 0; k < kernel_.stores.size(); ++k) {
      const Store& store = kernel_.stores[k];
      if (store.uniform) {
        source_.line("{} {} = {};", type_name(kernel_.type_of(store)), state(k, 0, 0),
                     read_uniform_state(kernel_, store));
      } else {
        declare(kernel_.type_of(store), [&](int row, int column) { return state(k, row, column); });
      }
    }
    std::vector<Block::Read> reads;
    for (Value value = 0; value < body_.code.size(); ++value) {
      const std::optional<Plane>& plane = stencil_.plane_of(value);
      if (!plane) continue;
      if (body_[value].op == Op::Load)
        declare(body_[value].type, [&](int row, int column) { return variable({value, row, column}); });
      block_.each_cell([&](int row, int column) {
        if (column % block_.lanes() == 0) reads.push_back({*plane, row, column});
        reads.back().variables.push_back(variable({value, row, column}));
      });
    }
    block_.load(reads);
  }

  /// Positions, states and fields have fixed names. Steady uniform values are printed here, as barriers keep
  /// a driver from moving their loads out of the loop.
  void bind_what_never_changes(Value value, int row, int column) {
    const ir::Instruction& instruction = body_[value];
    const Cell cell = cells_.key(value, row, column);
    if (instruction.op == Op::Axis) {
      const auto axis = static_cast<std::size_t>(instruction.data[0]);
      cells_.codes[cell] =
          axis == 1 ? printer_.affine({}, {0}) : block_.position(axis, axis == 0 ? row : column);
    } else if (instruction.op == Op::Carried || stencil_.plane_of(value)) {
      cells_.codes[cell] = {variable(cell)};
    } else if (stencil_.is_uniform(value) && stencil_.is_steady(value)) {
      cells_.compute(printer_, value, row, column);
    }
  }

  void advance() {
    const auto& interior = stencil_.interior;
    const auto fits = [&](std::size_t axis) {
      return (*interior)[axis].high - (*interior)[axis].low >= shape_.whole[axis] - 1;
    };
    const bool has_interior_tiles =
        interior && *interior != ir::whole_axes(kernel_.domain) && fits(0) && fits(2);
    if (has_interior_tiles) {
      const auto& box = *interior;
      const auto inner =
          source_.block("if (top >= {} && top <= {} && left >= {} && left <= {})", box[0].low,
                        box[0].high - shape_.whole[0] + 1, box[2].low, box[2].high - shape_.whole[2] + 1);
      Printer printer(source_, kernel_, box);
      time_loop(printer);
    }
    const auto outer = source_.block("{}", has_interior_tiles ? "else" : "");
    time_loop(printer_);
  }

  void time_loop(Printer& printer) {
    const Cells::Codes outside_loop = cells_.codes;
    // With one step in the loop a driver keeps each state's old and new values apart, in twice the registers.
    if (schedule_.steps > 1) source_.line("#pragma unroll 2");
    const auto each_step =
        source_.block("{}", schedule_.steps > 1 ? "for (int step = 0; step < steps; ++step)" : "");
    std::vector<std::vector<Value>> phases(stencil_.phase_count());
    for (Value value = 0; value < body_.code.size(); ++value) phases[stencil_.phase(value)].push_back(value);
    for (std::size_t phase = 0; phase < phases.size(); ++phase) {
      cells_.start_round(phase);
      block_.each_cell([&](int row, int column) {
        for (const Value value : phases[phase]) print(printer, value, row, column);
      });
    }
    // States change together, and a result may be another state's name.
    std::map<std::string, std::string> updates;
    for (std::size_t k = 0; k < kernel_.stores.size(); ++k) {
      block_.each_cell([&](int row, int column) {
        std::string& update = updates[state(k, row, column)];
        if (!update.empty()) return;
        update = source_.define(type_name(kernel_.type_of(kernel_.stores[k])),
                                cells_.at(body_.results[k], row, column).text);
      });
    }
    for (const auto& [name, update] : updates) source_.line("{} = {};", name, update);
    cells_.codes = outside_loop;
  }

  void print(Printer& printer, Value value, int row, int column) {
    if (!stencil_.is_trade(value)) return cells_.compute(printer, value, row, column);
    const auto& [op, type, args, data] = body_[value];
    const Cell from{args[0], row + data[0], column + data[2]};
    Code& code = cells_.codes[cells_.key(value, row, column)];
    if (!code.text.empty()) return;
    code = is_in_block(from, schedule_) ? cells_.at(from.value, from.row, from.column)
                                        : Code{cells_.receive(from)};
  }

  void store() {
    std::vector<std::size_t> planes;
    for (std::size_t k = 0; k < kernel_.stores.size(); ++k) {
      const Store& store = kernel_.stores[k];
      if (store.uniform) {
        source_.line("if (get_global_id(0) == 0) {}", write_uniform_state(kernel_, store, state(k, 0, 0)));
      } else {
        planes.push_back(k);
      }
    }
    block_.store(planes, "0", [&](std::size_t k, int row, int column) { return state(k, row, column); });
  }

  Source& source_;
  const Kernel& kernel_;
  const ir::Expression& body_;
  const Schedule& schedule_;
  Stencil stencil_;
  Exchange exchange_;
  TileShape shape_;
  Printer printer_;
  Block block_;
  Cells cells_;
};

}  // namespace

Geometry lower_tile(Source& source, const Kernel& kernel) { return TileLowering(source, kernel).run(); }

}  // namespace pinion::kernels
