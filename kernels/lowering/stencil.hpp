#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "ir/ranges.hpp"
#include "record/kernel.hpp"

namespace pinion::kernels {

/// How far a computation reads along one axis, towards lower and higher indices.
struct Reach {
  std::int64_t before = 0;
  std::int64_t after = 0;

  std::int64_t span() const { return before + after; }
};

/// What both stencil schedules need to know of a body that advances one time step.
///
/// The body treats the grid as a torus: a cell outside it holds the value of the cell it wraps to, and other
/// border rules are selects on the wrapped position. So any size, and any mix of borders, is right at every
/// stage of every step. Along an axis where no result depends on the wrap, cells outside may hold anything.
class Stencil {
 public:
  explicit Stencil(const Kernel& kernel);

  bool varies_along(ir::Value value, std::size_t axis) const { return variation_[value][axis]; }
  bool is_uniform(ir::Value value) const { return !varies_along(value, 0) && !varies_along(value, 1); }
  /// Whether `value` is a Neighbour that needs another cell's value.
  bool is_trade(ir::Value value) const {
    return kernel.body[value].op == ir::Op::Neighbour && !is_uniform(value);
  }
  /// Whether `value` is the same in every step.
  bool is_steady(ir::Value value) const { return steady_[value]; }

  /// A step runs in phases, each of which reads neighbours only from earlier ones. Every value is computed as
  /// late as it can be, so that few are kept from one phase to the next.
  int phase(ir::Value value) const { return phases_ - 1 - height_[value]; }
  int phase_count() const { return phases_; }

  const Kernel& kernel;
  /// Of one step, along rows and columns.
  std::array<Reach, 2> reach;
  /// The box in which no border rule acts, if there is one.
  std::optional<std::vector<ir::Range>> interior;
  /// Whether the body needs its position for anything.
  bool uses_position = false;

 private:
  void find_dependences();
  void find_phases();

  std::vector<std::array<bool, 2>> variation_;
  std::vector<bool> steady_;
  std::vector<int> height_;
  int phases_ = 1;
};

/// The cells of a work-group, of which the middle ones are still right after all of a launch's steps.
struct TileShape {
  std::array<std::int64_t, 2> whole;
  std::array<std::int64_t, 2> halo_before;
  std::array<std::int64_t, 2> useful;
  /// Whether the first and the last tile have a halo beyond the grid. If not, their cells are right up to its
  /// edge.
  std::array<bool, 2> overhangs = {true, true};

  bool is_useful() const { return useful[0] > 0 && useful[1] > 0; }
  /// Where the first tile starts.
  std::int64_t origin(std::size_t axis) const { return overhangs[axis] ? -halo_before[axis] : 0; }
  std::int64_t halos(std::size_t axis) const { return whole[axis] - useful[axis]; }
  std::int64_t count_along(const Shape& domain, std::size_t axis) const {
    return divide_up(domain[axis] - (overhangs[axis] ? 0 : halos(axis)), useful[axis]);
  }
  std::int64_t count(const Shape& domain) const { return count_along(domain, 0) * count_along(domain, 1); }
};

/// The width of a tile's loads and stores.
int tile_access_lanes(const Schedule& schedule);
TileShape tile_shape(const Stencil& stencil, const Schedule& schedule);
/// Whether `value` is a test of a neighbour's position that holds at this cell of every work-item. Tiles
/// start at regular intervals, so only a few of a work-item's cells can ever lie at an edge of the grid.
bool is_always_inside(const Stencil& stencil, const Schedule& schedule, ir::Value value,
                      std::array<int, 2> cell);
/// A strip's schedule gives its useful cells; the halo is added around them.
TileShape strip_shape(const Stencil& stencil, const Schedule& schedule);

}  // namespace pinion::kernels
