#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/expression.hpp"
#include "ir/reduction.hpp"
#include "record/register.hpp"

namespace pinion::kernels {

/// How a kernel's points are spread over work-items.
enum class Scheme : std::uint8_t {
  Map,      ///< Each point on its own, in vectors along the last axis; any serial reduction is a loop.
  Tree,     ///< A work-group for each block of a tree reduction.
  Tile,     ///< A stencil of up to two axes, for GPUs: cells stay in registers, and only edges are traded.
  Strip,    ///< A stencil for CPUs: layers stream through rings in the cache, in vectors.
  Scan,     ///< Running sums: the work-items of a group take runs of some lines, and chain their totals.
  Scatter,  ///< Each group takes a share of the terms, and combines them into the outputs, which start at 0.
  Stream,   ///< A stencil for GPUs: a tile moves through the layers, with a few of each stage in registers.
};

struct Schedule {
  Scheme scheme = Scheme::Map;
  /// The vector width.
  std::int32_t lanes = 1;
  /// The width at which inexact functions are called. A driver's `exp` may round differently at each width,
  /// so all of a machine's kernels share this one.
  std::int32_t maths_lanes = 1;
  /// The cells of one work-item. Only a Strip and a Stream have layers.
  std::int32_t layers = 1;
  std::int32_t rows = 1;
  std::int32_t columns = 1;
  /// The work-items of one group.
  std::int32_t group_rows = 1;
  std::int32_t group_columns = 1;
  /// Stencils: the most time steps in one launch.
  std::int32_t steps = 1;
  /// Tile and Stream: trade along rows by NVIDIA's warp shuffles, not through local memory.
  bool shuffles = false;
  /// Tile and Stream: alternate between two areas of local memory, which halves the barriers.
  bool double_buffered = false;
  /// Stream: fetch the first stage's neighbours from memory. They then need no trade and no halo.
  bool loads_neighbours = false;
  /// Stream: the most phases whose trades share one barrier.
  std::int32_t phases_per_trade = 1;
  /// Stream: the layers in one turn of its loop. They are asked for together, a turn ahead.
  std::int32_t unrolled = 1;
  /// Tile and Stream: the most registers that NVIDIA's compiler may give a work-item, which decides how many
  /// groups share a compute unit. 0 leaves it free.
  std::int32_t registers = 0;
  /// The fields are too large for a CPU's cache, so a stencil asks for its next rows ahead of time, and a map
  /// that turns writes past the cache.
  bool exceeds_cache = false;
  /// Map: it reads columns, so it computes squares of cells along them and turns those.
  bool turns = false;
  /// Map, and a Tree that spreads its terms: the groups run from last to first, and so start on what the
  /// kernel before has left in the cache.
  bool backwards = false;
  /// Scatter: the count of groups, and whether each gathers its totals in local memory first.
  std::int32_t groups = 1;
  bool has_own_totals = false;

  std::int64_t group_size() const { return std::int64_t{group_rows} * group_columns; }
  /// A Tree with a row of work-items for each of a lane's terms. It stores the lanes' totals, and leaves the
  /// halving to the next kernel.
  bool spreads_terms() const { return scheme == Scheme::Tree && group_rows > 1; }
  bool has_blocks() const { return scheme == Scheme::Tile || scheme == Scheme::Stream; }
  bool is_stencil() const { return has_blocks() || scheme == Scheme::Strip; }
  bool operator==(const Schedule&) const = default;
};

/// Where one result goes: an output register is a run of planes, each the shape of the kernel's domain.
struct Store {
  std::uint32_t output = 0;
  std::int64_t plane = 0;
  /// A stencil's state: the input register whose same plane holds this value before the first step.
  std::optional<std::uint32_t> source;
  /// A stencil's state: the plane is one number, the same at every point.
  bool uniform = false;
  /// Tree: how its terms are combined. If not at all, each is stored, and a plane has the reduction's shape.
  std::optional<ir::Op> combine;

  bool operator==(const Store&) const = default;
};

/// A kernel as data. Its arguments are the inputs, then the outputs. A stencil's go on with the count of
/// steps and a flag that changes with each launch, by which it may choose the order of its groups.
struct Kernel {
  std::vector<Register> inputs;
  std::vector<Register> outputs;
  /// At least one axis. The body's axes are these, then the reduction's. A stencil has layers, rows and
  /// columns; the rows of a 2-D grid are its layers.
  Shape domain;
  /// A tree reduction of several blocks stores a total for each, along one more axis. A scan's axis is one of
  /// the domain's.
  std::optional<ir::Reduction> reduction;
  /// Its loads name inputs, and its results follow the stores.
  ir::Expression body;
  std::vector<Store> stores;
  /// Stencils: a bit for each axis along which a result depends on a neighbour across the grid's edge.
  std::uint32_t wrapped_axes = 0;
  Schedule schedule;

  bool wraps(std::size_t axis) const { return (wrapped_axes >> axis & 1) != 0; }
  Shape extents() const { return reduction ? concatenate(domain, reduction->extents) : domain; }
  /// The axes along which vectors and work-items are spread.
  Shape spread_axes() const {
    return schedule.scheme == Scheme::Tree || schedule.scheme == Scheme::Scatter ? reduction->extents
                                                                                 : domain;
  }
  bool stores_terms(const Store& store) const { return schedule.scheme == Scheme::Tree && !store.combine; }
  /// The numbers in one plane of `store`.
  std::int64_t plane_size(const Store& store) const;
  /// Where the plane of `store` starts in its register.
  std::int64_t plane_offset(const Store& store) const {
    return outputs[store.output].offset(store.plane * plane_size(store));
  }
  ir::Scalar type_of(const Store& store) const { return ir::scalar_of(outputs[store.output].element); }
  std::set<ir::Scalar> store_types() const;
  bool uses_float64() const;

  bool operator==(const Kernel&) const = default;
};

/// One-dimensional, so that no device's limit on the other two applies.
struct Geometry {
  std::int64_t groups = 1;
  std::int64_t group_size = 1;
  std::int64_t local_bytes = 0;

  bool operator==(const Geometry&) const = default;
};

/// A kernel and what it lowers to. Its id is its position in the plan.
struct Record {
  Kernel kernel;
  Geometry geometry;
  std::string source;
};

/// The scheme that can run a reduction of this order, or none.
Scheme scheme_for(const std::optional<ir::Reduction>& reduction);

/// The name of the kernel's OpenCL function.
std::string entry_name(const Kernel& kernel);

/// One line on the schedule.
std::string describe(const Record& record);

/// Guards against a kernel from a file: throws unless it can be lowered and stays within its registers.
void check(const Kernel& kernel);

// The compiler keeps within these, and `check` holds a file to them.
inline constexpr std::int32_t max_steps_per_launch = 64;
inline constexpr std::int64_t max_neighbour_distance = 32;
/// The body's length times a work-item's cells, and for a Stream its steps and unrolled layers.
inline constexpr std::int64_t max_tile_instructions = 1 << 14;
/// What a whole group holds in registers. A CPU driver keeps them on its stack.
inline constexpr std::int64_t max_tile_numbers = 1 << 16;
inline constexpr std::int32_t max_unrolled_layers = 4;
/// Of a whole tile, which keeps the size of its local memory from overflowing.
inline constexpr std::int64_t max_halo = 1 << 20;
inline constexpr std::int64_t max_layer_cells = 1 << 20;
inline constexpr std::size_t max_reduction_stores = 64;
/// A turned body is printed once for each lane.
inline constexpr std::size_t max_turned_instructions = 64;
/// The running totals of one work-item.
inline constexpr std::size_t max_scan_numbers = 1 << 12;

}  // namespace pinion::kernels
