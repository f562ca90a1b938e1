#pragma once

#include <array>
#include <deque>
#include <map>

#include "bound_kernel.hpp"
#include "calls.hpp"
#include "port_memory.hpp"
#include "recorder.hpp"

namespace pinion::runtime {

/// The executor's OpenCL objects. Its members throw `cl::Error`, which the executor translates.
class Executor::OnDevice {
 public:
  OnDevice(const plan::Plan& plan, ir::Dataflow& graph, const DeviceInfo& device,
           const BuildSettings& settings);
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() { clFinish((*queue_)()); }

  void enqueue(std::size_t section, cl_int steps, cl::Event* last = nullptr);
  void advance(std::uint64_t steps);
  void finish();

  // In on_device_timing.cpp.
  void race(Site site, std::vector<Entrant>& entrants);
  std::vector<double> time_steps(const std::vector<int>& counts);
  void change_kernel(std::uint32_t kernel, const BuiltProgram& built,
                     const std::function<void()>& change_plan);
  void drop_stride() { sections_[plan::Stride].clear(); }
  void record(const std::function<void()>& work, const LaunchTimes& report);

  PortMemory& memory_of(std::size_t port, std::size_t slot) { return port_memory_.at({port, slot}); }
  const cl::Buffer& field_of(std::size_t port) const {
    return buffer(plan_.fields.at(graph_.ports[port].node).place);
  }
  const Calls& calls() const { return *calls_; }
  const cl::CommandQueue& queue() const { return *queue_; }
  const cl::Buffer& buffer(plan::Place place) const { return *buffers_[number_of(place)]; }
  std::uint64_t launches() const { return launches_; }

  RuntimeInfo info() const;

 private:
  struct BoundLaunch {
    const plan::Launch& launch;
    Site site;
    std::optional<BoundKernel> kernel;  ///< None for a call.
  };

  static std::size_t section_for(int steps) { return steps > 1 ? plan::Stride : plan::Step; }
  std::uint32_t number_of(plan::Place place) const { return swapped_ ? place.twin : place.buffer; }

  void hand_over();
  void enqueue(BoundLaunch& bound, cl_int steps, bool flag, cl::Event* done = nullptr);
  void enqueue_recorded(BoundLaunch& bound, cl_int steps, cl::Event* done);
  void add_memory_for(std::size_t number);

  const plan::Plan& plan_;
  ir::Dataflow& graph_;
  DeviceInfo device_info_;
  BuildSettings settings_;
  cl::Device device_;
  std::shared_ptr<const Tracked<cl::Context>> context_;
  Tracked<cl::CommandQueue> queue_;
  std::vector<BuiltProgram> programs_;
  std::unique_ptr<Calls> calls_;
  std::vector<Tracked<cl::Buffer>> buffers_;
  std::vector<std::vector<BoundLaunch>> sections_;
  std::array<std::optional<Tracked<cl::CommandQueue>>, 2> copy_queues_;
  std::map<std::pair<std::size_t, std::size_t>, PortMemory> port_memory_;
  std::deque<Tracked<cl::Event>> batches_;
  std::uint64_t batch_start_ = 0;
  std::optional<Tracked<cl::Event>> last_step_;
  std::optional<Recorder> recorder_;
  bool swapped_ = false;
  std::uint64_t launches_ = 0;
};

}  // namespace pinion::runtime
