// Conway's Game of Life, on a board whose opposite edges meet.

#include "models/models.hpp"
#include "pinion/ops.hpp"

namespace pinion::app {
namespace {

/// A third of the cells, scattered by a hash. It stays below 2^24, so it is exact on every device.
Field soup(Graph& g, const Shape& grid) {
  const auto scramble = [](const Field& number) { return sq(number % 4093) % 4091; };
  const Field y = g.coordinate(grid, 0);
  const Field x = g.coordinate(grid, 1);
  return scramble(scramble(scramble(y + 1000) + x) + y) % 3 == 0;
}

Field neighbours_of(const Field& cells) {
  const Field three = shift(cells, {1, 0}, Border::Cyclic) + cells + shift(cells, {-1, 0}, Border::Cyclic);
  return shift(three, {0, 1}, Border::Cyclic) + three + shift(three, {0, -1}, Border::Cyclic) - cells;
}

}  // namespace

Graph life(const Start& start) {
  Graph g;
  const Field birth = g.parameter("birth", 3);
  const Field survive_min = g.parameter("survive_min", 2);
  const Field survive_max = g.parameter("survive_max", 3);

  const Field cells = g.state("cells", start.input ? g.constant(*start.input) > 0.5 : soup(g, start.grid));
  const Field neighbours = neighbours_of(cells);
  cells.next(where(cells, (neighbours >= survive_min) * (neighbours <= survive_max), neighbours == birth));
  g.probe("population", field_reduce_sum(cells));
  return g;
}

}  // namespace pinion::app
