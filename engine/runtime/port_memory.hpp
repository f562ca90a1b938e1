#pragma once

#include <optional>
#include <span>

#include "opencl.hpp"

namespace pinion::runtime {

/// The way of one frame between the host and a field's buffer. Its host side is pinned, so that the device
/// copies it directly. With a `copy_queue` it also has a buffer on the device, and crosses the bus while the
/// main queue computes.
class PortMemory {
 public:
  PortMemory(const cl::Context& context, const cl::CommandQueue& queue, const cl::CommandQueue* copy_queue,
             std::size_t bytes);
  PortMemory(const PortMemory&) = delete;
  PortMemory& operator=(const PortMemory&) = delete;
  ~PortMemory();

  /// Waits until no transfer uses it.
  std::span<std::byte> host();

  // These only queue work, in the main queue's order.
  void send(const cl::Buffer& field);
  void receive(const cl::Buffer& field);

 private:
  const cl::CommandQueue& queue_;
  const cl::CommandQueue* copy_queue_;
  Tracked<cl::Buffer> pinned_;
  std::span<std::byte> host_;
  std::optional<Tracked<cl::Buffer>> staging_;
  std::optional<Tracked<cl::Event>> transfer_;
  std::optional<Tracked<cl::Event>> staging_read_;
};

}  // namespace pinion::runtime
