#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pinion/compiler_options.hpp"
#include "pinion/device.hpp"
#include "pinion/graph.hpp"
#include "pinion/opencl_objects.hpp"

namespace pinion {

struct Options : CompilerOptions {
  /// See `find_device`.
  std::string device;
  BuildCallback on_build;
  /// Where built programs are kept; an empty string keeps none. The default is `PINION_CACHE_DIR`, else
  /// `pinion` in the user's cache folder.
  std::optional<std::string> cache_directory;
  /// The share of a run's time, from 0 to 1, that may go into timing other schedules. With 0 there is no such
  /// tuning, and what earlier runs have found is not used.
  double tuning_share = 0.1;
};

enum class Role : std::uint8_t { State, Parameter, Probe, Sensor };

/// A field that can be read by name.
struct FieldInfo {
  std::string name;
  Role role = Role::State;
  FieldType type;
};

/// Fields as they stood at one step.
struct Snapshot {
  std::uint64_t step = 0;
  std::map<std::string, Array> fields;
};

namespace engine {
class Instance;
}

/// A compiled graph and its state on a device. Any thread may use it; calls take turns, between whole steps.
class Machine {
 public:
  explicit Machine(std::unique_ptr<engine::Instance> instance);
  Machine(Machine&&) noexcept;
  Machine& operator=(Machine&&) noexcept;
  ~Machine();

  /// Advances `count` steps and returns `steps()` when they are done.
  std::uint64_t step(std::int64_t count = 1);
  /// Steps on another thread until `stop`.
  void run();
  /// Ends a `run` between two steps and returns `steps()`, or throws what ended it earlier. Within a callback
  /// it asks the `run` or `step` that made the call to end.
  std::uint64_t stop();
  bool running() const;
  /// Ends any `run`, and returns the states to their initial values and the step count to 0. Parameters keep
  /// their values.
  void reset();
  std::uint64_t steps() const;

  /// A host copy of a state, parameter or probe, as of the current step.
  Array read(const std::string& name) const;
  /// Several, all of one step.
  Snapshot snapshot(const std::vector<std::string>& names) const;
  /// Replaces a state or a parameter.
  void write(const std::string& name, const Array& value);
  /// Sets every number in a state or a parameter.
  void write(const std::string& name, double value);

  /// Sorted by name.
  std::vector<FieldInfo> fields() const;
  const DeviceInfo& device() const;
  /// The size of all of the machine's buffers.
  std::uint64_t device_bytes() const;
  /// The most steps that one launch advances; multiples of it are the cheapest counts to `step`. Tuning may
  /// change it.
  int steps_per_launch() const;
  /// The kernels that `step` has launched so far.
  std::uint64_t launches() const;
  RuntimeInfo runtime_info() const;

  /// For Pinion's own use.
  engine::Instance& instance() const;

 private:
  std::unique_ptr<engine::Instance> instance_;
};

/// Compiles the graph as it stands and sets it to step 0.
Machine compile(const Graph& graph, const Options& options = {});

/// The kernels, why each one ends where it does, and the memory needed.
std::string explain(const Machine& machine);

std::string to_string(Role role);

}  // namespace pinion
