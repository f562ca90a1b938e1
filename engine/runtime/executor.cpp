#include "executor.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include "calls.hpp"
#include "ir/fail.hpp"
#include "port_memory.hpp"
#include "ports/stage.hpp"
#include "programs.hpp"
#include "transfer.hpp"

namespace pinion::runtime {
namespace {

/// The host waits for a batch only while the next ones are queued, so the device never runs dry.
constexpr std::uint64_t launches_per_batch = 128;
constexpr std::size_t batches_ahead = 2;

bool uses_float64(const plan::Plan& plan, const ir::Dataflow& graph) {
  for (const ir::NodeId call : plan.calls()) {
    if (std::ranges::count(plan::call_registers(graph, call), Element::Float64, &kernels::Register::element) >
        0)
      return true;
  }
  return std::ranges::any_of(plan.kernels, [](const auto& record) { return record.kernel.uses_float64(); });
}

std::vector<ProgramRequest> requests_for(const plan::Plan& plan) {
  std::vector<ProgramRequest> requests;
  for (const auto& [kernel, geometry, source] : plan.kernels)
    requests.push_back({kernels::entry_name(kernel), source, kernel.schedule.registers});
  return requests;
}

void check_device_limits(const plan::Plan& plan, const ir::Dataflow& graph, const DeviceInfo& device) {
  if (!device.has_float64 && uses_float64(plan, graph)) {
    fail<DeviceError>("the graph computes in float64, which {} lacks; use float32 or another device",
                      device.name);
  }
  if (plan.buffers.empty()) return;
  const plan::Buffer& largest = *std::ranges::max_element(plan.buffers, {}, &plan::Buffer::bytes);
  if (largest.bytes > device.max_buffer_bytes) {
    fail<DeviceError>("{} needs {}, and the largest buffer on {} is {}", largest.holds,
                      plan::byte_size(largest.bytes), device.name, plan::byte_size(device.max_buffer_bytes));
  }
  if (plan.total_bytes() > device.memory_bytes) {
    fail<DeviceError>("the graph needs {} and {} has {}; its largest buffer is {} for {}",
                      plan::byte_size(plan.total_bytes()), device.name, plan::byte_size(device.memory_bytes),
                      plan::byte_size(largest.bytes), largest.holds);
  }
}

EventInfo describe(const cl::Event& event) {
  const cl_int status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
  constexpr std::array by_code = {EventStatus::Complete, EventStatus::Running, EventStatus::Submitted,
                                  EventStatus::Queued};
  return {event.getInfo<CL_EVENT_COMMAND_TYPE>() == CL_COMMAND_NDRANGE_KERNEL,
          status < 0 ? EventStatus::Failed : by_code.at(status)};
}

template <class Call>
auto translating_errors(Call call) try {
  return call();
} catch (const cl::Error& error) {
  rethrow(error);
}

}  // namespace

class Executor::OnDevice {
 public:
  OnDevice(const plan::Plan& plan, ir::Dataflow& graph, const DeviceInfo& device,
           const BuildSettings& settings)
      : plan_(plan),
        graph_(graph),
        device_(device_handle(device)),
        context_(shared_context(device)),
        queue_(cl::CommandQueue(**context_, device_)),
        programs_(build_programs(**context_, device, requests_for(plan), settings)),
        calls_(context_, *queue_, device, settings, plan, graph) {
    for (const plan::Buffer& buffer : plan.buffers)
      buffers_.emplace_back(
          cl::Buffer(**context_, CL_MEM_READ_WRITE, kernels::allocated_bytes(buffer.bytes)));
    for (const plan::Section& section : plan.sections) {
      std::vector<BoundLaunch>& bound = sections_.emplace_back();
      for (const plan::Launch& launch : section) bound.push_back({launch, kernel_for(launch)});
    }
    for (std::size_t number = 0; number < graph.ports.size(); ++number) add_memory_for(number);
  }

  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() { clFinish((*queue_)()); }

  void enqueue(std::size_t section, cl_int steps, cl::Event* last = nullptr) {
    for (BoundLaunch& launch : sections_[section])
      enqueue(launch, steps, &launch == &sections_[section].back() ? last : nullptr);
  }

  void advance(std::uint64_t steps) {
    while (steps > 0 && plan_.changes_states()) {
      const auto now = static_cast<cl_int>(std::min<std::uint64_t>(steps, plan_.stride_steps));
      const std::size_t section = now > 1 ? plan::Stride : plan::Step;
      steps -= now;
      launches_ += sections_[section].size();
      const bool ends_batch = steps == 0 || launches_ - batch_start_ >= launches_per_batch;
      cl::Event last;
      enqueue(section, now, ends_batch ? &last : nullptr);
      swapped_ = !swapped_;
      if (section == plan::Step) hand_over();
      if (last() == nullptr) continue;
      batch_start_ = launches_;
      batches_.emplace_back(std::move(last));
      queue_->flush();
      if (batches_.size() <= batches_ahead) continue;
      batches_.front()->wait();
      batches_.pop_front();
    }
  }

  void finish() {
    if (!batches_.empty()) {
      last_step_ = std::move(batches_.back());
      batches_.clear();
      (*last_step_)->wait();
    }
    for (auto& [slot, memory] : port_memory_) memory.host();
  }

  PortMemory& memory_of(std::size_t port, std::size_t slot) { return port_memory_.at({port, slot}); }
  const cl::Buffer& field_of(std::size_t port) const {
    return buffer(plan_.fields.at(graph_.ports[port].node).place);
  }
  const Calls& calls() const { return calls_; }
  const cl::CommandQueue& queue() const { return *queue_; }
  const cl::Buffer& buffer(plan::Place place) const { return *buffers_[number_of(place)]; }
  std::uint64_t launches() const { return launches_; }

  RuntimeInfo info() const {
    RuntimeInfo info{
        {(*context_)->getInfo<CL_CONTEXT_NUM_DEVICES>(), (*context_)->getInfo<CL_CONTEXT_REFERENCE_COUNT>()}};
    for (const auto& [program, program_info] : programs_) {
      const cl::Kernel kernel(**program, program_info.kernel_name.c_str());
      info.programs.push_back(program_info);
      info.kernels.push_back({kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(), kernel.getInfo<CL_KERNEL_NUM_ARGS>(),
                              kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device_),
                              kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_),
                              kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device_),
                              kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device_)});
    }
    for (std::size_t k = 0; k < buffers_.size(); ++k) {
      info.buffers.push_back({plan_.buffers[k].holds, buffers_[k]->getInfo<CL_MEM_SIZE>(),
                              buffers_[k]->getInfo<CL_MEM_REFERENCE_COUNT>()});
    }
    if (last_step_) info.last_step = describe(**last_step_);
    return info;
  }

 private:
  struct BoundLaunch {
    const plan::Launch& launch;
    std::optional<Tracked<cl::Kernel>> kernel;
    std::vector<cl_mem> arguments;  ///< As they were last set.
  };

  std::uint32_t number_of(plan::Place place) const { return swapped_ ? place.twin : place.buffer; }

  void hand_over() {
    for (const auto& [giver, taker] : plan_.handovers)
      std::swap(*buffers_[number_of(giver.spare())], *buffers_[number_of(taker)]);
  }

  std::optional<Tracked<cl::Kernel>> kernel_for(const plan::Launch& launch) const {
    if (launch.call) return std::nullopt;
    const auto& [program, info] = programs_[launch.kernel];
    return Tracked(cl::Kernel(**program, info.kernel_name.c_str()));
  }

  void enqueue(BoundLaunch& bound, cl_int steps, cl::Event* done) {
    const plan::Launch& launch = bound.launch;
    if (launch.call) {
      std::vector<cl::Buffer> arguments;
      for (const plan::Place& place : launch.arguments) arguments.push_back(buffer(place));
      calls_.enqueue(*launch.call, arguments);
      if (done != nullptr) queue_->enqueueMarkerWithWaitList(nullptr, done);
      return;
    }
    cl::Kernel& kernel = **bound.kernel;
    bound.arguments.resize(launch.arguments.size());
    for (cl_uint k = 0; k < launch.arguments.size(); ++k) {
      const cl::Buffer& argument = buffer(launch.arguments[k]);
      if (std::exchange(bound.arguments[k], argument()) != argument()) kernel.setArg(k, argument);
    }
    const auto& [description, geometry, source] = plan_.kernels[launch.kernel];
    if (description.schedule.is_stencil()) {
      kernel.setArg(launch.arguments.size(), steps);
      kernel.setArg(launch.arguments.size() + 1, cl_int{swapped_});
    }
    for (std::size_t k = 0;
         k < description.outputs.size() && description.schedule.scheme == kernels::Scheme::Scatter; ++k)
      enqueue_zeros(*queue_, buffer(launch.arguments[description.inputs.size() + k]), description.outputs[k]);
    queue_->enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(geometry.groups * geometry.group_size),
                                 cl::NDRange(geometry.group_size), nullptr, done);
  }

  void add_memory_for(std::size_t number) {
    const ir::Port& port = graph_.ports[number];
    if (port.kind == ir::PortKind::HostOperator) return;
    // A queue for each direction, since a bus carries both at once.
    auto& copy_queue = copy_queues_[port.kind == ir::PortKind::Sensor ? 0 : 1];
    if (port.pipelined && !copy_queue) copy_queue.emplace(cl::CommandQueue(**context_, device_));
    for (std::size_t slot = 0; slot < ports::slot_count(port); ++slot) {
      port_memory_.try_emplace({number, slot}, **context_, *queue_, port.pipelined ? &**copy_queue : nullptr,
                               graph_[port.node].type.bytes());
    }
  }

  const plan::Plan& plan_;
  const ir::Dataflow& graph_;
  cl::Device device_;
  std::shared_ptr<const Tracked<cl::Context>> context_;
  Tracked<cl::CommandQueue> queue_;
  std::vector<BuiltProgram> programs_;
  Calls calls_;
  std::vector<Tracked<cl::Buffer>> buffers_;
  std::vector<std::vector<BoundLaunch>> sections_;
  std::array<std::optional<Tracked<cl::CommandQueue>>, 2> copy_queues_;
  std::map<std::pair<std::size_t, std::size_t>, PortMemory> port_memory_;
  std::deque<Tracked<cl::Event>> batches_;
  std::uint64_t batch_start_ = 0;
  std::optional<Tracked<cl::Event>> last_step_;
  bool swapped_ = false;
  std::uint64_t launches_ = 0;
};

Executor::Executor(const plan::Plan& plan, ir::Dataflow& graph, const DeviceInfo& device,
                   const BuildSettings& settings) {
  check_device_limits(plan, graph, device);
  translating_errors([&] { device_ = std::make_unique<OnDevice>(plan, graph, device, settings); });
}

Executor::~Executor() = default;

void Executor::run(std::uint32_t section) {
  translating_errors([&] { device_->enqueue(section, 1); });
}

void Executor::advance(std::uint64_t steps) {
  translating_errors([&] { device_->advance(steps); });
}

void Executor::send(std::size_t port, std::size_t slot) {
  translating_errors([&] { device_->memory_of(port, slot).send(device_->field_of(port)); });
}

void Executor::receive(std::size_t port, std::size_t slot) {
  translating_errors([&] { device_->memory_of(port, slot).receive(device_->field_of(port)); });
}

void Executor::finish() {
  translating_errors([&] { device_->finish(); });
}

std::span<std::byte> Executor::slot(std::size_t port, std::size_t slot) {
  return translating_errors([&] { return device_->memory_of(port, slot).host(); });
}

void Executor::upload(plan::Place place, const ir::Node& node, const Array& array) {
  translating_errors([&] { copy_to_device(device_->queue(), device_->buffer(place), node, array); });
}

Array Executor::download(plan::Place place, const ir::Node& node) {
  return translating_errors([&] { return copy_from_device(device_->queue(), device_->buffer(place), node); });
}

std::string Executor::list_variants() const { return device_->calls().list_variants(); }

std::uint64_t Executor::launches() const { return device_->launches(); }

RuntimeInfo Executor::info() const {
  return translating_errors([&] { return device_->info(); });
}

}  // namespace pinion::runtime
