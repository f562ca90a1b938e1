#include "lowering/block.hpp"

#include <algorithm>

namespace pinion::kernels {

Block::Block(Source& source, Printer& printer, const Kernel& kernel, const TileShape& shape)
    : source_(source),
      printer_(printer),
      kernel_(kernel),
      shape_(shape),
      lanes_(block_lanes(kernel.schedule)),
      row_axis_(block_row_axis(kernel.schedule)) {
  const Schedule& schedule = kernel.schedule;
  const std::int64_t down = shape.count_along(kernel.domain, row_axis_);
  const std::int64_t across = shape.count_along(kernel.domain, 2);
  source.line("const int id = get_local_id(0);");
  source.line("const int tile_y = id / {0} * {1}, tile_x = id % {0} * {2};", schedule.group_columns,
              schedule.rows, schedule.columns);
  source.line("const idx group = get_group_id(0), group_x = group % {};", across);
  if (schedule.scheme == Scheme::Stream) {
    source.line("const idx group_y = group / {} % {}, front = group / {} * {};", across, down, across * down,
                shape.useful[0]);
  } else {
    // Launches run down and up in turn, so each starts on rows that the last one left in the cache. The
    // slower rows of tiles, at the top and the bottom, go first.
    source.line("const idx group_y = (upwards ? {0} - group / {1} : group / {1} + {0} - 1) % {0};", down,
                across);
  }
  source.line("const idx top = group_y * {} + {}, y = top + tile_y;", shape.useful[row_axis_],
              shape.origin(row_axis_));
  source.line("const idx left = group_x * {} + {}, x = left + tile_x;", shape.useful[2], shape.origin(2));
  for (int row = 0; row < schedule.rows; ++row) positions_[{row_axis_, row}] = folded(row_axis_, row);
  for (int column = 0; column < schedule.columns; ++column) positions_[{2, column}] = folded(2, column);
}

Code Block::folded(std::size_t axis, std::int64_t cell) const {
  const std::int64_t extent = kernel_.domain[axis];
  const ir::Range range{shape_.origin(axis) + std::min<std::int64_t>(cell, 0),
                        extent + shape_.whole[axis] + std::max<std::int64_t>(cell, 0)};
  return printer_.fold(printer_.offset({axis == 2 ? "x" : "y"}, std::to_string(cell)), range, extent,
                       kernel_.wraps(axis) ? Border::Cyclic : Border::Clamp);
}

Code Block::position(std::size_t axis, std::int64_t cell) const {
  const auto known = positions_.find({axis, cell});
  return known == positions_.end() ? folded(axis, cell) : known->second;
}

void Block::load(const std::vector<Read>& reads) {
  const auto load_all = [&](int lanes, const std::function<std::string(std::int64_t)>& start_of) {
    for (const auto& [plane, own_row, column, layer, variables] : reads) {
      const Register& input = kernel_.inputs[plane.input];
      const std::string row = position(row_axis_, own_row).text;
      for (int first = 0; first < lanes_; first += lanes) {
        const std::string pointer =
            fmt::format("in{} + ({} + {} * {} + ({} * {} + {}))", plane.input, plane.offset, layer,
                        plane.strides[0], row, plane.strides[row_axis_], start_of(column + first));
        const std::string vector =
            source_.define(type_name(ir::scalar_of(input.element), lanes),
                           read_text(input.element, lanes, pointer, input.rows_align_to(lanes)));
        for (int lane = 0; lane < lanes; ++lane)
          source_.line("{} = {};", variables[first + lane], lane_of(vector, lane, lanes));
      }
    }
  };
  const auto each_position = [&](std::int64_t column) { return position(2, column).text; };
  const std::int64_t columns = kernel_.domain[2];
  if (reads.empty() || lanes_ == 1 || (kernel_.wraps(2) && columns % lanes_ == 0))
    return load_all(lanes_, each_position);

  // Where nothing wraps, cells beyond the row may hold anything, its padding included.
  const std::int64_t padded_row = round_up(columns, lanes_);
  const auto is_padded = [&](const Read& read) {
    return kernel_.inputs[read.plane.input].pitch() >= padded_row;
  };
  if (!kernel_.wraps(2) && std::ranges::all_of(reads, is_padded)) {
    return load_all(lanes_, [&](std::int64_t column) {
      return fmt::format("clamp(x + {}, (idx)0, (idx){})", column, padded_row - lanes_);
    });
  }
  const auto [low, high] = std::ranges::minmax(reads, {}, &Read::column);
  {
    const auto within = source_.block("if (x >= {} && x <= {})", -low.column, columns - high.column - lanes_);
    load_all(lanes_, [](std::int64_t column) { return fmt::format("x + {}", column); });
  }
  const auto beyond = source_.block("else");
  load_all(1, each_position);
}

std::string Block::is_right(std::size_t axis, int cell) const {
  const char name = axis == 2 ? 'x' : 'y';
  const std::int64_t first = shape_.halo_before[axis] - cell;
  const std::int64_t end = first + shape_.useful[axis];
  if (shape_.overhangs[axis]) return fmt::format("tile_{0} >= {1} && tile_{0} < {2}", name, first, end);
  return fmt::format("(tile_{0} >= {1} || group_{0} == 0) && (tile_{0} < {2} || group_{0} == {3})", name,
                     first, end, shape_.count_along(kernel_.domain, axis) - 1);
}

void Block::store(const std::vector<std::size_t>& stores, const std::string& layer,
                  const std::function<std::string(std::size_t, int, int)>& number) {
  const auto store_cells = [&](int row, int column, int lanes) {
    for (const std::size_t k : stores) {
      const Store& store = kernel_.stores[k];
      const Register& output = kernel_.outputs[store.output];
      std::vector<std::string> numbers(lanes);
      for (int lane = 0; lane < lanes; ++lane) numbers[lane] = number(k, row, column + lane);
      const std::string pointer =
          fmt::format("out{} + ({} + ({} * {} + y + {}) * {} + x + {})", store.output,
                      kernel_.plane_offset(store), layer, kernel_.domain[1], row, output.pitch(), column);
      source_.line("{}", write_text(output.element, lanes, pointer, output.rows_align_to(lanes),
                                    vector_of(kernel_.type_of(store), numbers)));
    }
  };
  // Padding may hold anything, and the branch for part of a vector would cut a stream's loop in pieces.
  const std::int64_t padded_row = round_up(kernel_.domain[2], lanes_);
  const auto is_padded = [&](std::size_t k) {
    return kernel_.outputs[kernel_.stores[k].output].pitch() >= padded_row;
  };
  const std::int64_t columns = std::ranges::all_of(stores, is_padded) ? padded_row : kernel_.domain[2];
  const auto store_vector = [&](int row, int column) {
    const auto right = source_.block("if ({} && {} && y < {})", is_right(row_axis_, row), is_right(2, column),
                                     kernel_.domain[row_axis_] - row);
    {
      const auto whole = source_.block("if (x <= {})", columns - column - lanes_);
      store_cells(row, column, lanes_);
    }
    if (columns % lanes_ == 0) return;
    const auto last = source_.block("else if (x < {})", columns - column);
    for (int lane = 0; lane < columns % lanes_; ++lane) store_cells(row, column + lane, 1);
  };
  each_cell(store_vector, lanes_);
}

}  // namespace pinion::kernels
