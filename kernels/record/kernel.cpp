#include "record/kernel.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace pinion::kernels {

std::int64_t Kernel::plane_size(const Store& store) const {
  if (store.uniform) return 1;
  if (stores_terms(store)) return reduction->extents.count();
  if (schedule.scheme != Scheme::Tree) return domain.count();
  return domain.count() * ir::tree::block_count(reduction->extents) *
         (schedule.spreads_terms() ? ir::tree::lanes : 1);
}

std::set<ir::Scalar> Kernel::store_types() const {
  std::set<ir::Scalar> types;
  for (const Store& store : stores) types.insert(type_of(store));
  return types;
}

bool Kernel::uses_float64() const {
  return std::ranges::any_of(body.code, [](const auto& code) { return code.type == ir::Scalar::Float64; });
}

Scheme scheme_for(const std::optional<ir::Reduction>& reduction) {
  constexpr std::array by_order = {Scheme::Map, Scheme::Tree, Scheme::Scan, Scheme::Scatter};
  return reduction ? by_order.at(static_cast<std::size_t>(reduction->order)) : Scheme::Map;
}

std::string entry_name(const Kernel& kernel) {
  switch (kernel.schedule.scheme) {
    case Scheme::Tree: return "pinion_tree";
    case Scheme::Tile: return "pinion_tile";
    case Scheme::Strip: return "pinion_strip";
    case Scheme::Stream: return "pinion_stream";
    case Scheme::Scan: return "pinion_scan";
    case Scheme::Scatter: return "pinion_scatter";
    default: return "pinion_map";
  }
}

std::string describe(const Record& record) {
  const Kernel& kernel = record.kernel;
  const Schedule& schedule = kernel.schedule;
  const bool is_flat = schedule.is_stencil() && kernel.domain[1] == 1;
  std::string text =
      fmt::format("{} over {}", entry_name(kernel),
                  to_string(is_flat ? Shape{kernel.domain[0], kernel.domain[2]} : kernel.extents()));
  if (schedule.steps > 1) text += fmt::format(", up to {} steps a launch", schedule.steps);
  if (schedule.scheme == Scheme::Map || schedule.is_stencil()) {
    const Shape cells = schedule.scheme == Scheme::Map || is_flat
                            ? Shape{std::int64_t{schedule.layers} * schedule.rows, schedule.columns}
                            : Shape{schedule.layers, schedule.rows, schedule.columns};
    text += fmt::format(", {} cells a work-item", fmt::join(cells, "x"));
  }
  if (schedule.lanes > 1) text += fmt::format(", vectors of {}", schedule.lanes);
  if (schedule.shuffles) text += ", warp shuffles";
  return text + fmt::format(", {} group{} of {}x{}, {} in, {} out", record.geometry.groups,
                            record.geometry.groups == 1 ? "" : "s", schedule.group_rows,
                            schedule.group_columns, kernel.inputs.size(), kernel.outputs.size());
}

}  // namespace pinion::kernels
