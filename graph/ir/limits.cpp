#include "ir/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/elements.hpp"

namespace pinion::ir {

bool is_countable(const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 1 || extent > max_field_count / count) return false;
    count *= extent;
  }
  return true;
}

std::optional<std::string> unmet_limit(const FieldType& type) {
  if (type.grid.rank() > max_grid_rank) return fmt::format("at most {} grid axes", max_grid_rank);
  if (type.tensor.rank() > max_tensor_rank) return fmt::format("at most {} tensor axes", max_tensor_rank);
  return unmet_inner_limit(type);
}

std::optional<std::string> unmet_inner_limit(const FieldType& type) {
  if (type.element > Element::Color) return "a known element type";
  if (type.axes().rank() > max_inner_rank) return fmt::format("at most {} axes", max_inner_rank);
  if (!is_countable(stored_type(type).axes())) return "axes at least 1 long, and at most 2^40 numbers in all";
  return std::nullopt;
}

bool is_sound_name(const std::string& name) {
  return !name.empty() && name.size() <= max_name_bytes && std::ranges::none_of(name, is_control_character);
}

}  // namespace pinion::ir
