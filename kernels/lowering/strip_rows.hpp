#pragma once

#include <functional>
#include <string>

#include "lowering/printer.hpp"
#include "stencil/rings.hpp"

namespace pinion::kernels {

/// The rows of a strip: where they lie in the grid and in the rings, and how they get from one to the other.
/// Within the strip, `j` counts rows and `x` columns; `r` is the layer that the loop has reached.
class StripRows {
 public:
  /// Declares the rings, and defines `front`, `top` and `left` for the strip's corner and `depth` for its
  /// layers.
  StripRows(Source& source, Printer& printer, const Stencil& stencil, const Rings& rings,
            const TileShape& shape);

  std::int64_t local_bytes() const { return layout_.bytes; }

  /// Defines a pointer to the layer `layer + further` of a ring.
  std::string ring_layer(std::size_t ring, const std::string& level, const std::string& layer,
                         std::int64_t further = 0);
  /// The text of a pointer to the row `j + down` of such a layer.
  std::string row_of(const std::string& layer, std::int64_t down = 0) const;
  /// Opens a loop over the rows that matter when `steps_left` more steps follow.
  Source::Block each_row(const std::string& steps_left);

  Code column() const { return ramp("column", lanes_, lanes_); }
  /// The position in the grid of the column, the row j, or a layer.
  Code wrapped(std::size_t axis, const std::string& layer = "");
  /// Runs `inner` on the row's vectors that lie within `columns`, unless `condition` fails, and `outer` on
  /// the rest.
  void split_row(const std::string& condition, ir::Range columns, const std::function<void()>& inner,
                 const std::function<void()>& outer);

  void keep(const std::string& row, const Code& code, ir::Scalar type);
  /// In closed rows, copies each end of a finished row to beside the other.
  void close(std::size_t ring, const std::string& row);

  void load_layer();
  void store_layer();
  /// Each time level asks for its share of the rows that memory is about to see, so that they travel
  /// meanwhile.
  void prefetch_share();

 private:
  /// The offset of a row in a plane, from its positions in the grid.
  std::string row_offset(const Store& store, const std::string& layer, const std::string& row) const;

  Source& source_;
  Printer& printer_;
  const Stencil& stencil_;
  const Kernel& kernel_;
  const Rings& rings_;
  const TileShape& shape_;
  Rings::Layout layout_;
  int lanes_;
};

}  // namespace pinion::kernels
