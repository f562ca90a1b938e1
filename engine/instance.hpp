#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "executor.hpp"
#include "pinion/machine.hpp"
#include "runner.hpp"

namespace pinion::engine {

plan::Target target_for(const DeviceInfo& device, Schedules schedules);

std::vector<FieldInfo> fields_of(const ir::Dataflow& graph);

/// What a `Machine` holds: a graph, its plan on a device, and its time. All but the constant parts need a
/// hold on its runner.
class Instance : public ports::Stage {
 public:
  /// The sources hold nothing until a reset, or a `set` of each and a resume.
  Instance(ir::Dataflow graph, plan::Plan plan, DeviceInfo device, const Options& options,
           TunerSettings tuning = {});

  Array get(ir::NodeId id) override;
  void set(ir::NodeId id, const Array& value) override;

  TuningReport tune(double seconds);

  /// As the user built it, but that parameters hold their current values.
  const ir::Dataflow& graph() const { return graph_; }
  /// Tuning changes its kernels and its stride, never its buffers.
  const plan::Plan& plan() const { return plan_; }
  const DeviceInfo& device() const { return device_; }
  runtime::Executor& executor() { return executor_; }
  const Tuner& tuner() const { return tuner_; }
  std::uint64_t steps() const { return timeline_.steps(); }
  Runner& runner() { return runner_; }

 private:
  void initialise() override;
  void advance(std::uint64_t steps) override;
  void finish() override;
  std::span<std::byte> slot(std::size_t port, std::size_t number) override;
  void show(std::size_t port, std::size_t number) override;
  void capture(std::size_t port, std::size_t number) override;

  /// Does work on the state, which is no longer whole if the device fails meanwhile.
  void changing(const std::function<void()>& work);
  /// Refuses a state that is not whole, and brings what was hoisted or is carried up to date.
  void prepare();
  /// Brings the node's value to its place.
  plan::Place compute(ir::NodeId id);

  ir::Dataflow graph_;
  plan::Plan plan_;
  DeviceInfo device_;
  Tuner tuner_;
  runtime::Executor executor_;
  bool is_whole_ = true;
  bool is_prepared_ = false;
  bool has_totals_ = false;
  ports::Timeline timeline_{graph_, *this};
  Runner runner_{timeline_, tuner_};
};

}  // namespace pinion::engine
