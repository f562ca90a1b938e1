#pragma once

#include "ops/support/call.hpp"

namespace pinion::ops {

/// Axis k of the result is axis order[k] of `x`; the first `grid_rank` are its grid.
Field permuted(const Call& call, const Field& x, const Shape& order, std::size_t grid_rank,
               ir::Layout layout = ir::Layout::Padded);
/// A scalar field whose grid is the tensor's axes, then the grid's: the order in device memory.
Field planes_as_grid(const Call& call, const Field& x, ir::Layout layout = ir::Layout::Padded);
/// The reverse.
Field grid_as_planes(const Call& call, const Field& x, std::size_t tensor_rank);

}  // namespace pinion::ops
