#include "picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pinion/error.hpp"

namespace pinion::app {
namespace {

Array layer_of(const Array& volume, std::int64_t layer) {
  const FieldType type{{volume.grid()[1], volume.grid()[2]}, volume.tensor(), volume.element()};
  return Array::filled_by(type, [&](std::span<std::byte> bytes) {
    std::ranges::copy(volume.bytes().subspan(layer * bytes.size(), bytes.size()), bytes.begin());
  });
}

Array magnitudes_of(const Array& field) {
  const std::size_t components = field.tensor().count();
  const auto numbers = field.to_vector<std::complex<double>>();
  std::vector<double> magnitudes(field.grid().count());
  for (std::size_t at = 0; at < numbers.size(); ++at)
    magnitudes[at / components] = std::hypot(magnitudes[at / components], std::abs(numbers[at]));
  return {field.grid(), std::move(magnitudes)};
}

}  // namespace

Picture picture_of(const Array& field, std::optional<std::int64_t> layer) {
  const Shape& grid = field.grid();
  Picture picture{field, to_string(field.type())};
  if (grid.rank() < 2 || field.tensor().rank() > 1) {
    throw Error(fmt::format(
        "a .png shows a 2-D or 3-D field of scalars or vectors, not {}; export it as .npy", picture.subject));
  }
  if (layer && (grid.rank() != 3 || *layer >= grid[0]))
    throw Error(fmt::format("--layer: {} has no layer {}", picture.subject, *layer));

  if (grid.rank() == 3) {
    const std::int64_t shown = layer.value_or(grid[0] / 2);
    picture = {layer_of(field, shown), fmt::format("layer {} of {}", shown, picture.subject)};
  }
  const bool is_colour =
      field.tensor() == Shape{3} || (field.tensor() == Shape{4} && field.element() == Element::Color);
  if (is_complex(field.element()) || (field.tensor().rank() == 1 && !is_colour))
    picture = {magnitudes_of(picture.pixels), "the magnitude of " + picture.subject};
  return picture;
}

Levels levels_of(const Array& pixels) {
  if (pixels.element() == Element::Color) return {0, 1};
  Levels levels{HUGE_VAL, -HUGE_VAL};
  for (std::int64_t at = 0, count = pixels.type().count(); at < count; ++at) {
    const double value = pixels.at(at);
    if (std::isfinite(value)) levels = {std::min(levels.low, value), std::max(levels.high, value)};
  }
  return levels.low < levels.high ? levels : Levels{0, 1};  // A uniform field has no range of its own.
}

}  // namespace pinion::app
