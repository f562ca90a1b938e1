#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lowering/printer.hpp"
#include "lowering/stencil.hpp"

namespace pinion::kernels {

/// A work-item's block of cells in a tile: where it lies, and how it gets from memory to registers and back.
/// It defines `id`, and `top` and `left` for the tile's corner.
class TileBlock {
 public:
  TileBlock(Source& source, Printer& printer, const Kernel& kernel, const TileShape& shape);

  void load();
  /// Stores the cells that are still right.
  void store();

  /// The position of a row or column of the block, brought into the grid.
  const Code& position(std::size_t axis, int cell) const { return positions_[axis][cell]; }
  /// The variable that holds a store's state.
  std::string state(std::size_t store, int row, int column) const;
  /// The variable that holds `value`, if it is a load of a field at the block's own cells.
  std::optional<std::string> field(ir::Value value, int row, int column) const;

  template <class Visit>
  void each_cell(Visit visit, int column_stride = 1) const {
    for (int row = 0; row < kernel_.schedule.rows; ++row) {
      for (int column = 0; column < kernel_.schedule.columns; column += column_stride) visit(row, column);
    }
  }

 private:
  struct Plane {
    std::string name;
    std::uint32_t input;
    std::int64_t offset;
  };

  void locate();
  std::optional<std::int64_t> own_plane_offset(const ir::Instruction& load) const;
  std::vector<Plane> declare_planes();
  void load_planes(const std::vector<Plane>& planes, int lanes, const std::vector<Code>& columns);
  std::string is_right(std::size_t axis, int cell) const;
  void store_cells(int row, int column, int lanes);

  Source& source_;
  Printer& printer_;
  const Kernel& kernel_;
  const TileShape& shape_;
  int lanes_;
  std::array<std::vector<Code>, 2> positions_;
};

}  // namespace pinion::kernels
