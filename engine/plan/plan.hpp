#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/dataflow.hpp"
#include "record/kernel.hpp"

namespace pinion::plan {

/// All that the compiler knows of a device. A plan suits any device with an equal target.
struct Target {
  bool cpu_schedules = false;
  bool has_nvidia_extras = false;  ///< Warp shuffles, and a limit on registers.
  std::int32_t vector_lanes = 4;
  std::int32_t maths_lanes = 1;  ///< See `Schedule`.
  std::int32_t compute_units = 1;
  std::int32_t max_group_size = 1;
  std::int32_t max_buffer_arguments = 1;
  std::int64_t local_bytes = 0;

  bool operator==(const Target&) const = default;
};

struct Buffer {
  std::uint64_t bytes = 0;
  std::string holds;
};

/// Where a field lives. A changing state has two buffers, which trade roles after each run of a stepping
/// section.
struct Place {
  std::uint32_t buffer = 0;
  std::uint32_t twin = 0;

  /// Where a state's next value goes.
  Place spare() const { return {twin, buffer}; }
  auto operator<=>(const Place&) const = default;
};

struct Launch {
  std::uint32_t kernel = 0;
  std::vector<Place> arguments;
  std::string computes;
  std::string ends_because;
  /// The node of a library routine or a user's kernel, which runs in place of `kernel`.
  std::optional<ir::NodeId> call;
};

using Section = std::vector<Launch>;

/// Host data of the graph's node `node` that goes to `place`.
struct Upload {
  ir::NodeId node = 0;
  Place place;
};

/// A state that only takes another's value takes its buffer: after each run of the Step section, the giver's
/// spare one.
struct Handover {
  Place giver;
  Place taker;
};

struct Readable {
  Place place;
  std::optional<std::uint32_t> section;  ///< To run first, for a computed probe.
  std::string purpose;                   ///< When that section runs.
};

/// The sections of every plan; those of the probes follow.
enum FixedSection : std::uint8_t {
  Initialise,  ///< Computes the states' initial values.
  Prepare,     ///< Computes what does not change between steps.
  Carry,       ///< Computes the totals of the states that each step then carries on to the next.
  Step,        ///< Advances one step.
  Stride,      ///< Advances up to `stride_steps` steps. Empty if the graph does not fuse through time.
  FirstProbe,
};

/// A compiled graph, as plain data.
struct Plan {
  Target target;
  std::vector<kernels::Record> kernels;
  std::vector<Buffer> buffers;
  std::vector<Upload> uploads;          ///< Constants and parameters.
  std::vector<Upload> initial_uploads;  ///< States that start from an array.
  std::vector<Section> sections = std::vector<Section>(FirstProbe);
  std::map<ir::NodeId, Readable> fields;  ///< Those of `Dataflow::reachable_from_host`.
  std::vector<Handover> handovers;
  std::int32_t stride_steps = 1;
  std::string why_no_stride;

  bool changes_states() const { return !sections[Step].empty() || !handovers.empty(); }
  std::uint64_t total_bytes() const;
  /// The nodes of the launches that are calls.
  std::set<ir::NodeId> calls() const;
  /// A place with one new buffer.
  Place add_buffer(std::uint64_t bytes, std::string holds);
};

/// The arguments of a call: its operands, then its results.
std::vector<kernels::Register> call_registers(const ir::Dataflow& graph, ir::NodeId call);

/// Lists each section's launches. `describe_kernel` gives the lines on a kernel.
std::string list_launches(const Plan& plan, const std::function<std::string(std::uint32_t)>& describe_kernel);
std::string list_buffers(const Plan& plan);
/// For example `1.50 MiB`.
std::string byte_size(std::uint64_t bytes);

/// Guards against a plan from a file: throws unless its kernels are sound, every access stays within its
/// buffer, and it can run on its target.
void check(const Plan& plan, const ir::Dataflow& graph);

}  // namespace pinion::plan
