#pragma once

#include <optional>

#include "ir/ranges.hpp"
#include "record/kernel.hpp"

namespace pinion::kernels {

/// The stretch of `axis` on which the body's border rules do nothing along it, if there is one.
std::optional<ir::Range> interior_of(const Kernel& kernel, std::size_t axis);

}  // namespace pinion::kernels
