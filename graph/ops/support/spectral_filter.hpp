#pragma once

#include "ops/support/call.hpp"

namespace pinion::ops {

inline ir::Layout fft_layout(Element element) {
  return is_complex(element) ? ir::Layout::Interleaved : ir::Layout::Dense;
}

/// `inverse` is the inverse transform of `x` over its whole grid. If `x` is a forward transform times a
/// field, this gives the same as one call, which keeps the spectrum to itself. Else it gives `inverse`.
Field as_filter(const Call& call, const Field& x, const Field& inverse);

}  // namespace pinion::ops
