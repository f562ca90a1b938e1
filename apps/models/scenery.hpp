#pragma once

#include <vector>

#include "pinion/graph.hpp"

// Fields for models to start from. A `place` has a fraction of the grid's side for each axis.

namespace pinion::app {

/// Each point's distance from `place`, in points.
Field distance_from(Graph& g, const Shape& grid, const std::vector<double>& place);

/// A grey image with a square, a diamond and a disc on it.
Field test_card(Graph& g, const Shape& grid);

/// Smooth noise with a mean of 0 and a variance of about 1, in blobs about `radius` points from centre to
/// edge.
Field clouds(Graph& g, const Shape& grid, double radius);

}  // namespace pinion::app
