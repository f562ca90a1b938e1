#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "ir/dataflow.hpp"

namespace pinion::ports {

/// Where a graph's values live and are computed: a device, or the interpreter. Work is done in the order in
/// which it is asked for, but may go on after a call returns. Arrays have their nodes' stored types.
class Stage {
 public:
  virtual ~Stage() = default;

  /// Gives the states their initial values.
  virtual void initialise() = 0;
  virtual void advance(std::uint64_t steps) = 0;
  /// Waits for all work.
  virtual void finish() = 0;

  virtual Array get(ir::NodeId id) = 0;
  virtual void set(ir::NodeId id, const Array& value) = 0;

  /// Host memory for one frame of a sensor or actuator, once no transfer uses it. A pipelined port has two
  /// slots, and any other has one.
  virtual std::span<std::byte> slot(std::size_t port, std::size_t number) = 0;
  /// Makes the slot's frame the sensor's value.
  virtual void show(std::size_t port, std::size_t number) = 0;
  /// Puts the actuator's value into the slot.
  virtual void capture(std::size_t port, std::size_t number) = 0;
};

inline std::size_t slot_count(const ir::Port& port) { return port.pipelined ? 2 : 1; }

}  // namespace pinion::ports
