#include "lowering/tile_block.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace pinion::kernels {
namespace {

std::string cell_name(const std::string& plane, int row, int column) {
  return fmt::format("{}_{}_{}", plane, row, column);
}
std::string state_plane(std::size_t store) { return fmt::format("state{}", store); }
std::string field_plane(ir::Value value) { return fmt::format("field{}", value); }

}  // namespace

TileBlock::TileBlock(Source& source, Printer& printer, const Kernel& kernel, const TileShape& shape)
    : source_(source),
      printer_(printer),
      kernel_(kernel),
      shape_(shape),
      lanes_(tile_access_lanes(kernel.schedule)) {}

std::string TileBlock::state(std::size_t store, int row, int column) const {
  return kernel_.stores[store].uniform ? state_plane(store) : cell_name(state_plane(store), row, column);
}

std::optional<std::string> TileBlock::field(ir::Value value, int row, int column) const {
  if (!own_plane_offset(kernel_.body[value])) return std::nullopt;
  return cell_name(field_plane(value), row, column);
}

void TileBlock::locate() {
  const Schedule& schedule = kernel_.schedule;
  const std::int64_t down = shape_.count_along(kernel_.domain, 0);
  const std::int64_t across = shape_.count_along(kernel_.domain, 1);
  source_.line("const int id = get_local_id(0);");
  source_.line("const int tile_y = id / {0} * {1}, tile_x = id % {0} * {2};", schedule.group_columns,
               schedule.rows, schedule.columns);
  source_.line("const idx group = get_group_id(0), group_x = group % {};", across);
  // Launches run down and up in turn, so each starts on rows that the last one left in the cache. The slower
  // rows of tiles, at the top and the bottom, go first.
  source_.line("const idx group_y = (upwards ? {0} - group / {1} : group / {1} + {0} - 1) % {0};", down,
               across);
  source_.line("const idx top = group_y * {} + {}, y = top + tile_y;", shape_.useful[0], shape_.origin(0));
  source_.line("const idx left = group_x * {} + {}, x = left + tile_x;", shape_.useful[1], shape_.origin(1));
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const ir::Range range{shape_.origin(axis), kernel_.domain[axis] + shape_.whole[axis]};
    for (int k = 0; k < (axis == 0 ? schedule.rows : schedule.columns); ++k) {
      const Code position = printer_.offset({axis == 0 ? "y" : "x"}, std::to_string(k));
      positions_[axis].push_back(printer_.fold(position, range, kernel_.domain[axis],
                                               kernel_.wraps(axis) ? Border::Cyclic : Border::Clamp));
    }
  }
}

std::optional<std::int64_t> TileBlock::own_plane_offset(const ir::Instruction& load) const {
  if (load.op != ir::Op::Load || kernel_.inputs[load.data[0]].interleaved > 1) return std::nullopt;
  std::size_t end = load.args.size();
  for (const std::size_t axis : {1, 0}) {
    const bool follows = end > 0 && ir::is_axis(kernel_.body[load.args[end - 1]], axis);
    if (!follows && (axis == 1 || kernel_.domain[0] > 1)) return std::nullopt;
    end -= follows ? 1 : 0;
  }
  const std::vector<std::int64_t> strides = kernel_.inputs[load.data[0]].strides();
  std::int64_t offset = 0;
  for (std::size_t k = 0; k < end; ++k) {
    const auto index = ir::constant_index_of(kernel_.body[load.args[k]]);
    if (!index) return std::nullopt;
    offset += *index * strides[k];
  }
  return offset;
}

std::vector<TileBlock::Plane> TileBlock::declare_planes() {
  std::vector<Plane> planes;
  for (std::size_t k = 0; k < kernel_.stores.size(); ++k) {
    const Store& store = kernel_.stores[k];
    const std::int64_t offset = kernel_.plane_offset(store);
    if (store.uniform) {
      source_.line("{} {} = {};", type_name(kernel_.type_of(store)), state_plane(k),
                   read_uniform_state(kernel_, store));
    } else {
      planes.push_back({state_plane(k), store.source, offset});
    }
  }
  for (ir::Value value = 0; value < kernel_.body.code.size(); ++value) {
    if (const auto offset = own_plane_offset(kernel_.body[value])) {
      planes.push_back(
          {field_plane(value), static_cast<std::uint32_t>(kernel_.body[value].data[0]), *offset});
    }
  }
  for (const Plane& plane : planes) {
    std::vector<std::string> names;
    each_cell([&](int row, int column) { names.push_back(cell_name(plane.name, row, column)); });
    source_.line("{} {};", type_name(ir::scalar_of(kernel_.inputs[plane.input].element)),
                 fmt::join(names, ", "));
  }
  return planes;
}

void TileBlock::load_planes(const std::vector<Plane>& planes, int lanes, const std::vector<Code>& columns) {
  for (const Plane& plane : planes) {
    const Register& input = kernel_.inputs[plane.input];
    const ir::Scalar type = ir::scalar_of(input.element);
    const auto load_vector = [&](int row, int column) {
      const std::string pointer =
          fmt::format("in{} + ({} + {} * {} + {})", plane.input, plane.offset, positions_[0][row].text,
                      input.pitch(), columns[column / lanes].text);
      const std::string vector = source_.define(
          type_name(type, lanes), read_text(input.element, lanes, pointer, input.rows_align_to(lanes)));
      for (int lane = 0; lane < lanes; ++lane)
        source_.line("{} = {};", cell_name(plane.name, row, column + lane), lane_of(vector, lane, lanes));
    };
    each_cell(load_vector, lanes);
  }
}

void TileBlock::load() {
  locate();
  const std::vector<Plane> planes = declare_planes();
  if (lanes_ == 1) return load_planes(planes, 1, positions_[1]);

  const std::int64_t padded_row = round_up(kernel_.domain[1], lanes_);
  std::vector<Code> starts;
  for (int column = 0; column < kernel_.schedule.columns; column += lanes_) {
    starts.push_back(
        {source_.define("idx", fmt::format("min(x + {}, (idx){})", column, padded_row - lanes_))});
  }
  // Where nothing wraps, cells beyond the row may hold anything, its padding included.
  const auto is_padded = [&](const Plane& plane) {
    return kernel_.inputs[plane.input].pitch() >= padded_row;
  };
  if (!kernel_.wraps_columns && std::ranges::all_of(planes, is_padded))
    return load_planes(planes, lanes_, starts);
  {
    const auto within = source_.block("if (x >= 0 && x <= {})", kernel_.domain[1] - kernel_.schedule.columns);
    load_planes(planes, lanes_, starts);
  }
  const auto beyond = source_.block("else");
  load_planes(planes, 1, positions_[1]);
}

std::string TileBlock::is_right(std::size_t axis, int cell) const {
  const char name = axis == 0 ? 'y' : 'x';
  const std::int64_t first = shape_.halo_before[axis] - cell;
  const std::int64_t end = first + shape_.useful[axis];
  if (shape_.overhangs[axis]) return fmt::format("tile_{0} >= {1} && tile_{0} < {2}", name, first, end);
  return fmt::format("(tile_{0} >= {1} || group_{0} == 0) && (tile_{0} < {2} || group_{0} == {3})", name,
                     first, end, shape_.count_along(kernel_.domain, axis) - 1);
}

void TileBlock::store_cells(int row, int column, int lanes) {
  for (std::size_t k = 0; k < kernel_.stores.size(); ++k) {
    const Store& store = kernel_.stores[k];
    if (store.uniform) continue;
    const Register& output = kernel_.outputs[store.output];
    const ir::Scalar type = kernel_.type_of(store);
    std::vector<std::string> numbers(lanes);
    for (int lane = 0; lane < lanes; ++lane) numbers[lane] = state(k, row, column + lane);
    const std::string pointer = fmt::format("out{} + ({} + (y + {}) * {} + x + {})", store.output,
                                            kernel_.plane_offset(store), row, output.pitch(), column);
    source_.line("{}", write_text(output.element, lanes, pointer, output.rows_align_to(lanes),
                                  fmt::format("({})({})", type_name(type, lanes), fmt::join(numbers, ", "))));
  }
}

void TileBlock::store() {
  const std::int64_t columns = kernel_.domain[1];
  const auto store_vector = [&](int row, int column) {
    const auto right = source_.block("if ({} && {} && y < {})", is_right(0, row), is_right(1, column),
                                     kernel_.domain[0] - row);
    {
      const auto whole = source_.block("if (x <= {})", columns - column - lanes_);
      store_cells(row, column, lanes_);
    }
    if (columns % lanes_ == 0) return;
    const auto last = source_.block("else if (x < {})", columns - column);
    for (int lane = 0; lane < columns % lanes_; ++lane) store_cells(row, column + lane, 1);
  };
  each_cell(store_vector, lanes_);
  for (std::size_t k = 0; k < kernel_.stores.size(); ++k) {
    const Store& store = kernel_.stores[k];
    if (!store.uniform) continue;
    source_.line("if (get_global_id(0) == 0) {}", write_uniform_state(kernel_, store, state_plane(k)));
  }
}

}  // namespace pinion::kernels
