#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "executor.hpp"
#include "pinion/machine.hpp"

namespace pinion::engine {

plan::Target target_for(const DeviceInfo& device, Schedules schedules);

std::vector<FieldInfo> fields_of(const ir::Dataflow& graph);

/// What a `Machine` holds: a graph, its plan on a device, and the step count.
class Instance {
 public:
  /// The states hold nothing until `reset`, or a `write` to each and `resume_at`.
  Instance(ir::Dataflow graph, plan::Plan plan, DeviceInfo device, const Options& options);

  void reset();
  void resume_at(std::uint64_t steps);
  void step(std::int64_t count);
  Array read(const std::string& name);
  void write(const std::string& name, const Array& value);

  /// As the user built it, but that parameters hold their current values.
  const ir::Dataflow& graph() const { return graph_; }
  const plan::Plan& plan() const { return plan_; }
  const DeviceInfo& device() const { return device_; }
  const runtime::Executor& executor() const { return executor_; }
  std::uint64_t steps() const { return steps_; }

 private:
  /// Refuses a state that is not whole, and brings what was hoisted up to date.
  void prepare();

  ir::Dataflow graph_;
  plan::Plan plan_;
  DeviceInfo device_;
  runtime::Executor executor_;
  std::uint64_t steps_ = 0;
  bool is_whole_ = false;
  bool is_prepared_ = false;
};

}  // namespace pinion::engine
