#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "pinion/field_type.hpp"

namespace pinion::ir {

inline constexpr std::size_t max_grid_rank = 3;
inline constexpr std::size_t max_tensor_rank = 5;
inline constexpr std::int64_t max_field_count = std::int64_t{1} << 40;
inline constexpr std::size_t max_name_bytes = 256;

/// Whether every axis is at least 1 long and their product is within `max_field_count`.
bool is_countable(const Shape& shape);

/// What a field's type should be and `type` is not; nothing if it is sound.
std::optional<std::string> unmet_limit(const FieldType& type);

inline bool is_control_character(unsigned char c) { return c < ' ' || c == 0x7f; }
bool is_sound_name(const std::string& name);

}  // namespace pinion::ir
