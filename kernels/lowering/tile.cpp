#include <fmt/ranges.h>

#include <algorithm>

#include "lowering/exchange.hpp"
#include "lowering/lower.hpp"
#include "lowering/printer.hpp"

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
        access_lanes_(tile_access_lanes(schedule_)),
        printer_(source, kernel, ir::whole_axes(kernel.domain)) {}

  Geometry run() {
    for (const auto& [type, size] : exchange_.area_sizes(schedule_)) {
      source_.line("local {0} traded_{0}[{1}], *own_{0};", type_name(type),
                   schedule_.double_buffered ? 2 * size : size);
    }
    locate();
    load_planes();
    bind_what_never_changes();
    advance();
    store_planes();
    return {shape_.count(kernel_.domain), schedule_.group_size(), exchange_.local_bytes(schedule_)};
  }

 private:
  /// A plane of an input that is held in registers, as `name`_row_column.
  struct Plane {
    std::string name;
    std::uint32_t input;
    std::int64_t offset;
  };

  static std::string cell_name(const std::string& plane, std::int64_t row, std::int64_t column) {
    return fmt::format("{}_{}_{}", plane, row, column);
  }

  std::string state_name(std::size_t store, std::int64_t row, std::int64_t column) const {
    const std::string plane = fmt::format("state{}", store);
    return kernel_.stores[store].uniform ? plane : cell_name(plane, row, column);
  }

  template <class Visit>
  void each_cell(Visit visit, int column_stride = 1) const {
    for (int row = 0; row < schedule_.rows; ++row) {
      for (int column = 0; column < schedule_.columns; column += column_stride) visit(row, column);
    }
  }

  /// Cells that must hold the same number share a key.
  Cell key(Value value, std::int64_t row, std::int64_t column) const {
    return {value, stencil_.varies_along(value, 0) ? row : 0, stencil_.varies_along(value, 1) ? column : 0};
  }

  void locate() {
    const std::int64_t down = shape_.count_along(kernel_.domain, 0);
    const std::int64_t across = shape_.count_along(kernel_.domain, 1);
    source_.line("const int id = get_local_id(0);");
    source_.line("const int tile_y = id / {0} * {1}, tile_x = id % {0} * {2};", schedule_.group_columns,
                 schedule_.rows, schedule_.columns);
    source_.line("const idx group = get_group_id(0);");
    // The bottom tiles take longer, so they start first.
    source_.line("const idx top = (group / {} + {}) % {} * {} - {};", across, down - 1, down,
                 shape_.useful[0], shape_.halo_before[0]);
    source_.line("const idx left = group % {} * {} - {};", across, shape_.useful[1], shape_.halo_before[1]);
    source_.line("const idx y = top + tile_y, x = left + tile_x;");
    for (std::size_t axis = 0; axis < 2; ++axis) {
      const ir::Range range{-shape_.halo_before[axis], kernel_.domain[axis] + shape_.whole[axis]};
      for (int k = 0; k < (axis == 0 ? schedule_.rows : schedule_.columns); ++k) {
        const Code position = printer_.offset({axis == 0 ? "y" : "x"}, std::to_string(k));
        wrapped_[axis].push_back(printer_.fold(position, range, kernel_.domain[axis], Border::Cyclic));
      }
    }
  }

  /// Where the plane starts, if `load` reads one at the work-item's own cells.
  std::optional<std::int64_t> own_plane_offset(const ir::Instruction& load) const {
    if (load.op != Op::Load || load.args.empty()) return std::nullopt;
    const std::vector<std::int64_t> strides = kernel_.inputs[load.data[0]].strides();
    std::size_t end = load.args.size();
    for (const std::int64_t axis : {1, 0}) {
      const bool follows =
          end > 0 && body_[load.args[end - 1]].op == Op::Axis && body_[load.args[end - 1]].data[0] == axis;
      if (!follows && (axis == 1 || kernel_.domain[0] > 1)) return std::nullopt;
      end -= follows ? 1 : 0;
    }
    std::int64_t offset = 0;
    for (std::size_t k = 0; k < end; ++k) {
      const auto index = ir::constant_index_of(body_[load.args[k]]);
      if (!index) return std::nullopt;
      offset += *index * strides[k];
    }
    return offset;
  }

  std::vector<Plane> declare_planes() {
    std::vector<Plane> planes;
    for (std::size_t k = 0; k < kernel_.stores.size(); ++k) {
      const Store& store = kernel_.stores[k];
      if (store.uniform) {
        source_.line("{} state{} = in{}[{}];", type_name(kernel_.type_of(store)), k, store.source,
                     kernel_.plane_offset(store));
      } else {
        planes.push_back({fmt::format("state{}", k), store.source, kernel_.plane_offset(store)});
      }
    }
    for (Value value = 0; value < body_.code.size(); ++value) {
      const auto offset = own_plane_offset(body_[value]);
      if (!offset) continue;
      planes.push_back(
          {fmt::format("field{}", value), static_cast<std::uint32_t>(body_[value].data[0]), *offset});
      each_cell([&](int row, int column) {
        codes_[key(value, row, column)] = {cell_name(planes.back().name, row, column)};
      });
    }
    for (const Plane& plane : planes) {
      std::vector<std::string> names;
      each_cell([&](int row, int column) { names.push_back(cell_name(plane.name, row, column)); });
      source_.line("{} {};", type_name(ir::scalar_of(kernel_.inputs[plane.input].element)),
                   fmt::join(names, ", "));
    }
    return planes;
  }

  void load_plane(const Plane& plane, int lanes) {
    const Register& input = kernel_.inputs[plane.input];
    const ir::Scalar type = ir::scalar_of(input.element);
    each_cell(
        [&](int row, int column) {
          const std::string pointer = fmt::format(
              "in{} + ({} + {} * {} + {})", plane.input, plane.offset, wrapped_[0][row].text, input.pitch(),
              lanes > 1 ? fmt::format("x + {}", column) : wrapped_[1][column].text);
          const std::string vector =
              source_.define(type_name(type, lanes),
                             memory_text("global", type, lanes, pointer, input.rows_align_to(lanes)));
          for (int lane = 0; lane < lanes; ++lane) {
            source_.line("{} = {};", cell_name(plane.name, row, column + lane), lane_of(vector, lane, lanes));
          }
        },
        lanes);
  }

  void load_planes() {
    const std::vector<Plane> planes = declare_planes();
    if (access_lanes_ > 1) {
      const auto unwrapped = source_.block("if (x >= 0 && x <= {})", kernel_.domain[1] - schedule_.columns);
      for (const Plane& plane : planes) load_plane(plane, access_lanes_);
    }
    const auto wrapped = source_.block("{}", access_lanes_ > 1 ? "else" : "");
    for (const Plane& plane : planes) load_plane(plane, 1);
  }

  /// Positions and states have fixed names. Steady uniform values are printed here, as barriers keep a driver
  /// from moving their loads out of the loop.
  void bind_what_never_changes() {
    for (Value value = 0; value < body_.code.size(); ++value) {
      const auto& [op, type, args, data] = body_[value];
      if (op == Op::Axis || op == Op::Carried) {
        each_cell([&, op = op, number = data[0]](int row, int column) {
          codes_[key(value, row, column)] = op == Op::Axis ? wrapped_[number][number == 0 ? row : column]
                                                           : Code{state_name(number, row, column)};
        });
      } else if (stencil_.is_uniform(value) && stencil_.is_steady(value)) {
        print(printer_, value, 0, 0);
      }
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
      each_cell([&](int row, int column) {
        for (const Value value : phases[phase]) print(printer, value, row, column);
      });
    }
    // States change together, and a result may be another state's name.
    std::map<std::string, std::string> updates;
    for (std::size_t k = 0; k < kernel_.stores.size(); ++k) {
      each_cell([&](int row, int column) {
        std::string& update = updates[state_name(k, row, column)];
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
    if (type == ir::Scalar::Float32)
      return fmt::format("as_float({})", word(fmt::format("as_uint({})", text)));
    const std::string low = word(fmt::format("as_uint2({}).x", text));
    return fmt::format("as_double((uint2)({}, {}))", low, word(fmt::format("as_uint2({}).y", text)));
  }

  void store_cells(int row, int column, int lanes) {
    for (std::size_t k = 0; k < kernel_.stores.size(); ++k) {
      const Store& store = kernel_.stores[k];
      if (store.uniform) continue;
      const Register& output = kernel_.outputs[store.output];
      const ir::Scalar type = kernel_.type_of(store);
      std::vector<std::string> numbers;
      for (int lane = 0; lane < lanes; ++lane) numbers.push_back(state_name(k, row, column + lane));
      const std::string pointer = fmt::format("out{} + ({} + (y + {}) * {} + x + {})", store.output,
                                              kernel_.plane_offset(store), row, output.pitch(), column);
      source_.line("{} = ({})({});", memory_text("global", type, lanes, pointer, output.rows_align_to(lanes)),
                   type_name(type, lanes), fmt::join(numbers, ", "));
    }
  }

  void store_planes() {
    const auto is_useful = [&](std::size_t axis, int cell) {
      const std::int64_t first = shape_.halo_before[axis] - cell;
      return fmt::format("tile_{0} >= {1} && tile_{0} < {2}", axis == 0 ? 'y' : 'x', first,
                         first + shape_.useful[axis]);
    };
    const std::int64_t columns = kernel_.domain[1];
    const auto store_vector = [&](int row, int column) {
      const auto useful = source_.block("if ({} && {} && y < {})", is_useful(0, row), is_useful(1, column),
                                        kernel_.domain[0] - row);
      {
        const auto whole = source_.block("if (x <= {})", columns - column - access_lanes_);
        store_cells(row, column, access_lanes_);
      }
      if (columns % access_lanes_ == 0) return;
      const auto last = source_.block("else if (x < {})", columns - column);
      for (int lane = 0; lane < columns % access_lanes_; ++lane) store_cells(row, column + lane, 1);
    };
    each_cell(store_vector, access_lanes_);
    for (std::size_t k = 0; k < kernel_.stores.size(); ++k) {
      const Store& store = kernel_.stores[k];
      if (store.uniform)
        source_.line("if (get_global_id(0) == 0) out{}[{}] = state{};", store.output,
                     kernel_.plane_offset(store), k);
    }
  }

  Source& source_;
  const Kernel& kernel_;
  const ir::Expression& body_;
  const Schedule& schedule_;
  Stencil stencil_;
  Exchange exchange_;
  TileShape shape_;
  int access_lanes_;
  Printer printer_;
  std::array<std::vector<Code>, 2> wrapped_;
  std::map<Cell, Code> codes_;
  std::map<Cell, Code> received_;
};

}  // namespace

Geometry lower_tile(Source& source, const Kernel& kernel) { return TileLowering(source, kernel).run(); }

}  // namespace pinion::kernels
