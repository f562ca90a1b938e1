#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "ir/ranges.hpp"
#include "record/kernel.hpp"

namespace pinion::kernels {

/// A stencil's layers, rows and columns.
inline constexpr std::size_t stencil_axes = 3;

/// How far a computation reads along one axis, towards lower and higher indices.
struct Reach {
  std::int64_t before = 0;
  std::int64_t after = 0;

  std::int64_t span() const { return before + after; }
};

/// Numbers in an input register that lie cell by cell under the kernel's own.
struct Plane {
  std::uint32_t input = 0;
  std::int64_t offset = 0;
  /// To the next layer and to the next row.
  std::array<std::int64_t, 2> strides{};
};

/// What every stencil scheme needs to know of a body.
///
/// The body treats the grid as a torus: a cell outside it holds the value of the cell it wraps to, and other
/// border rules are selects on the wrapped position. So any size, and any mix of borders, is right at every
/// stage of every step. Along an axis where no result depends on the wrap, cells outside may hold anything.
class Stencil {
 public:
  explicit Stencil(const Kernel& kernel);

  bool varies_along(ir::Value value, std::size_t axis) const { return variation_[value][axis]; }
  bool is_uniform(ir::Value value) const { return variation_[value] == Variation{}; }
  /// Whether `value` is a Neighbour that needs another cell's value.
  bool is_trade(ir::Value value) const {
    return kernel.body[value].op == ir::Op::Neighbour && !is_uniform(value);
  }
  /// Whether `value` is the same in every step.
  bool is_steady(ir::Value value) const { return steady_[value]; }
  /// Whether a later phase does better to compute `value` again than to keep it.
  bool is_cheap(ir::Value value) const;
  /// Where `value` lies in memory, if it is a state before the first step or a load at the cell's own place.
  const std::optional<Plane>& plane_of(ir::Value value) const { return planes_[value]; }

  /// A step runs in phases, each of which reads neighbours only from earlier ones. Every value is computed as
  /// late as it can be, so that few are kept from one phase to the next.
  int phase(ir::Value value) const { return phases_ - 1 - height_[value]; }
  int phase_count() const { return phases_; }

  const Kernel& kernel;
  std::array<Reach, stencil_axes> reach;
  /// The same if the planes' neighbours within a layer come from memory.
  std::array<Reach, stencil_axes> reach_on_chip;
  /// The box in which no border rule acts, if there is one.
  std::optional<std::vector<ir::Range>> interior;
  /// Whether the body needs its position for anything.
  bool uses_position = false;

 private:
  using Variation = std::array<bool, stencil_axes>;

  std::optional<Plane> find_plane(const ir::Instruction& instruction) const;
  void find_dependences();
  Reach find_reach(std::size_t axis, bool counts_planes) const;
  void find_phases();

  std::vector<Variation> variation_;
  std::vector<bool> steady_;
  std::vector<int> cost_from_memory_;
  std::vector<std::optional<Plane>> planes_;
  std::vector<int> height_;
  int phases_ = 1;
};

}  // namespace pinion::kernels
