#include "models/scenery.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "pinion/ops.hpp"

namespace pinion::app {
namespace {

Field offset_from(Graph& g, const Shape& grid, const std::vector<double>& place) {
  std::vector<Field> components;
  for (std::size_t axis = 0; axis < grid.rank(); ++axis)
    components.push_back(g.coordinate(grid, axis) -
                         std::floor(place[axis] * static_cast<double>(grid[axis])));
  return vector_field(components);
}

}  // namespace

Field distance_from(Graph& g, const Shape& grid, const std::vector<double>& place) {
  return sqrt(reduce_sum(sq(offset_from(g, grid, place))));
}

Field test_card(Graph& g, const Shape& grid) {
  const double radius = static_cast<double>(std::min(grid[0], grid[1])) / 6;
  const auto within_radius = [&](const Field& distance) { return clamp(radius - distance, 0, 1); };
  const Field square = within_radius(reduce_max(abs(offset_from(g, grid, {0.3, 0.28}))));
  const Field diamond = within_radius(reduce_sum(abs(offset_from(g, grid, {0.3, 0.72}))));
  const Field disc = within_radius(distance_from(g, grid, {0.72, 0.5}));
  return 0.2 + 0.6 * square + 0.7 * diamond + 0.4 * disc;
}

Field clouds(Graph& g, const Shape& grid, double radius) {
  const double undo_averaging = 2 * radius / std::numbers::inv_sqrtpi;
  return undo_averaging * gaussian_blur(g.normal(grid, 1), radius, Border::Cyclic);
}

}  // namespace pinion::app
