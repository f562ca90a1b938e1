#pragma once

#include <functional>
#include <map>
#include <string>

#include "lowering/printer.hpp"
#include "stencil/exchange.hpp"
#include "stencil/tile_shape.hpp"

namespace pinion::kernels {

/// The values at the cells of a work-item's block: it prints them, and trades them with other work-items.
class Cells {
 public:
  /// `held` gives the text of one of the work-item's own cells that is traded. This declares local memory, so
  /// it belongs in the kernel's outermost scope.
  Cells(Source& source, const Stencil& stencil, const TileShape& shape, const Exchange& exchange,
        std::function<std::string(const Cell&)> held);

  using Codes = std::map<Cell, Code>;
  Codes codes;

  /// Cells that must hold the same number share a key.
  Cell key(ir::Value value, std::int64_t row, std::int64_t column) const;
  const Code& at(ir::Value value, std::int64_t row, std::int64_t column) const {
    return codes.at(key(value, row, column));
  }
  /// Prints a value whose arguments are at the same cell, unless it is known.
  void compute(Printer& printer, ir::Value value, std::int64_t row, std::int64_t column);

  void start_round(std::size_t round);
  /// A cell that the round brings from another work-item.
  std::string receive(const Cell& cell);

 private:
  std::string slot(const Exchange::Parcel& parcel, std::int64_t items_away) const;
  std::string shuffle(const std::string& text, ir::Scalar type, std::int64_t items_away);

  Source& source_;
  const Stencil& stencil_;
  const Schedule& schedule_;
  const TileShape& shape_;
  const Exchange& exchange_;
  std::function<std::string(const Cell&)> held_;
  const Exchange::Round* round_ = nullptr;
  std::map<Exchange::Parcel, std::string> received_;
};

}  // namespace pinion::kernels
