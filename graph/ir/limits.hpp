#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "pinion/field_type.hpp"

namespace pinion::ir {

inline constexpr std::size_t max_grid_rank = 3;
inline constexpr std::size_t max_tensor_rank = 5;
/// Of the fields within an operator, which may move axes between the grid and the tensor, or add some.
inline constexpr std::size_t max_inner_rank = 16;
inline constexpr std::int64_t max_field_count = std::int64_t{1} << 40;
inline constexpr std::size_t max_name_bytes = 256;

/// A tensor up to this size is computed whole at each point; a larger one's axes are iterated like the
/// grid's.
inline bool is_small_tensor(const FieldType& type) { return type.tensor.count() <= 32; }

/// Whether every axis is at least 1 long and their product is within `max_field_count`.
bool is_countable(const Shape& shape);

/// What a field's type should be and `type` is not; nothing if it is sound.
std::optional<std::string> unmet_limit(const FieldType& type);
/// The same for a field within an operator.
std::optional<std::string> unmet_inner_limit(const FieldType& type);

inline bool is_control_character(unsigned char c) { return c < ' ' || c == 0x7f; }
bool is_sound_name(const std::string& name);
/// Of a sensor. Any slower would be a wait that seems endless.
inline bool is_sound_rate(double frames_a_second) { return frames_a_second == 0 || frames_a_second >= 1e-3; }

}  // namespace pinion::ir
