#pragma once

#include "stencil/stencil.hpp"

namespace pinion::compiler {

/// What one step of a stencil asks of a device for each cell. A word is 32 bits.
struct Workload {
  explicit Workload(const kernels::Stencil& stencil);

  /// In float32 additions, away from the borders.
  double arithmetic = 0;
  /// The part of that in divisions, roots and other functions, which run as long serial chains.
  double serial_arithmetic = 0;
  /// The selects that borders add, if every cell might lie at an edge.
  double border_selects = 0;
  /// From memory and to it, in one launch.
  std::int64_t loaded_words = 0;
  std::int64_t stored_words = 0;
  /// The instructions that are printed.
  std::int64_t length = 0;
  /// The most that are live between two phases.
  std::int64_t live_words = 0;
  /// The most neighbours that one phase reads.
  std::int64_t window_words = 0;
};

/// The same for a kernel that reads and writes each of its registers once.
struct MapWorkload {
  explicit MapWorkload(const kernels::Kernel& kernel);

  double points = 0;
  double arithmetic = 0;
  double loads = 0;
  double loaded_rows = 0;  ///< Loads that differ only along the row count as one.
  double bytes = 0;        ///< In all.
};

}  // namespace pinion::compiler
