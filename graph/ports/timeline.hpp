#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ports/stage.hpp"

namespace pinion::ports {

/// Where a port stands between two steps. Checkpoints hold it.
struct Progress {
  /// A sensor has not been asked for its next frame, an actuator's value has not been captured, or a host
  /// operator's result is out of date.
  bool is_due = false;
  /// The steps of the frames that wait in its slots, oldest first.
  std::vector<std::uint64_t> frames;
  /// What a host operator's `save` gave before this step's call, in case that must be made again.
  std::optional<std::string> before_call;
};

struct SavedPort {
  Progress progress;
  std::optional<std::string> own_state;  ///< From its `save` hook.
};

/// Guards against a file: throws unless each port could stand where `saved` says.
void check(const std::vector<SavedPort>& saved, const ir::Dataflow& graph);

/// Time, for a machine and the interpreter alike: the step count, and which callback is made when.
///
/// A callback is made only while the stage is at a whole step, and progress is noted only once it returns. So
/// one that throws loses nothing, and is made again by the next step.
class Timeline {
 public:
  /// Both must outlive it, and the graph must have a binding for each port.
  Timeline(const ir::Dataflow& graph, Stage& stage);

  void reset();
  /// Returns early if `should_end` says so after a step at which a port had its turn.
  void step(std::int64_t count, const std::function<bool()>& should_end = {});
  /// Safe on any thread.
  std::uint64_t steps() const { return steps_; }

  Array read(const std::string& name);
  void write(const std::string& name, const Array& value);
  void write(const std::string& name, double value);

  /// One for each port. The stage then holds all else that there is to save.
  std::vector<SavedPort> save();
  /// The memory of a waiting frame, counted from the oldest.
  std::span<std::byte> waiting_frame(std::size_t port, std::size_t number);
  /// Takes up a saved run, once the caller has filled the stage and the waiting frames.
  void resume(std::uint64_t steps, const std::vector<SavedPort>& saved);

 private:
  struct Port : Progress {
    const ir::Port* description;
    const Binding* binding;
    std::size_t first_slot = 0;
    std::chrono::steady_clock::time_point last_fetch;

    const Hooks& hooks() const;
  };

  template <class Visit>
  void each(ir::PortKind kind, Visit visit);
  std::size_t number_of(const Port& port) const { return &port - ports_.data(); }
  std::size_t slot_of(const Port& port, std::size_t number) const;
  Frame frame(const Port& port, std::size_t number, std::uint64_t step);
  void drop_oldest(Port& port) const;
  std::uint64_t steps_to_turn(const Port& port) const;

  void finish_reset();
  void fetch(Port& port, std::uint64_t step);
  void show(Port& port);
  void call(Port& port);
  void update_host_results(const std::vector<ir::NodeId>& needed_by);
  void take_turn(std::uint64_t count);
  void settle();

  const ir::Dataflow& graph_;
  Stage& stage_;
  std::vector<Port> ports_;
  std::atomic<std::uint64_t> steps_ = 0;
  bool is_reset_unfinished_ = false;
  std::size_t ports_reset_ = 0;
};

}  // namespace pinion::ports
