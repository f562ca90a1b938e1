#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "lowering/printer.hpp"
#include "stencil/tile_shape.hpp"

namespace pinion::kernels {

/// A work-item's block of cells in a Tile or a Stream: where it lies, and how it gets from memory to
/// registers and back.
class Block {
 public:
  /// Defines `id`, `top` and `left` for the tile's corner, and `front` for a Stream's first useful layer.
  Block(Source& source, Printer& printer, const Kernel& kernel, const TileShape& shape);

  /// The position of a row or a column of the block, brought into the grid.
  Code position(std::size_t axis, std::int64_t cell) const;
  int lanes() const { return lanes_; }

  /// The vector of `plane` that starts at a cell, which may lie beside the block. `layer` is for a Stream.
  struct Read {
    Plane plane;
    std::int64_t row = 0;
    std::int64_t column = 0;
    std::string layer = "0";
    std::vector<std::string> variables;  ///< To assign, one for each lane.
  };
  void load(const std::vector<Read>& reads);
  /// Writes the cells that are still right. `number` gives the text for a store's row and column.
  void store(const std::vector<std::size_t>& stores, const std::string& layer,
             const std::function<std::string(std::size_t, int, int)>& number);

  template <class Visit>
  void each_cell(Visit visit, int column_stride = 1) const {
    for (int row = 0; row < kernel_.schedule.rows; ++row) {
      for (int column = 0; column < kernel_.schedule.columns; column += column_stride) visit(row, column);
    }
  }

 private:
  Code folded(std::size_t axis, std::int64_t cell) const;
  std::string is_right(std::size_t axis, int cell) const;

  Source& source_;
  Printer& printer_;
  const Kernel& kernel_;
  const TileShape& shape_;
  int lanes_;
  std::size_t row_axis_;
  std::map<std::pair<std::size_t, std::int64_t>, Code> positions_;
};

}  // namespace pinion::kernels
