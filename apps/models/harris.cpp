// The corner detector of Harris and Stephens: at a corner, the image changes in every direction nearby.
// There is no feedback, so steps change nothing.

#include "models/models.hpp"
#include "models/scenery.hpp"
#include "pinion/ops.hpp"

namespace pinion::app {

Graph harris(const Start& start) {
  Graph g;
  const Field k = g.parameter("k", 0.04);                  // A greater one rejects blunter corners.
  const Field threshold = g.parameter("threshold", 0.05);  // As a share of the strongest response.

  const Field image = g.state("image", start.input ? g.constant(*start.input) : test_card(g, start.grid));
  const Field gradient = central_gradient(gaussian_blur(image, 1));
  const Field dy = vector_element(gradient, 0);
  const Field dx = vector_element(gradient, 1);
  const auto nearby = [](const Field& x) { return gaussian_blur(x, 1.5); };
  const Field yy = nearby(dy * dy);
  const Field xx = nearby(dx * dx);
  const Field xy = nearby(dy * dx);
  const Field response = yy * xx - sq(xy) - k * sq(yy + xx);
  const Field corners = non_maximum_suppression(response) > max(threshold * field_reduce_max(response), 0);

  const Field marks = local_max(corners, g.full({{5, 5}}, 1));
  const Field unmarked = where(marks, 0, image);
  g.probe("response", response);
  g.probe("corners", corners);
  g.probe("marked", color_field(unmarked + marks, unmarked, unmarked));
  g.probe("count", field_reduce_sum(corners));
  return g;
}

}  // namespace pinion::app
