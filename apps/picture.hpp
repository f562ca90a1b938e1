#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "arguments.hpp"
#include "pinion/array.hpp"

namespace pinion::app {

struct Picture {
  Array pixels;
  /// What it shows, for example "layer 4 of float32{8, 8, 8}".
  std::string subject;
};

/// Brings a field nearer to what an image holds: one layer of a volume, by default the middle one, and the
/// magnitude of complex numbers and of vectors that are no colours.
Picture picture_of(const Array& field, std::optional<std::int64_t> layer);

/// The least and the greatest finite value. Colours keep their own scale.
Levels levels_of(const Array& pixels);

}  // namespace pinion::app
