#include "on_device.hpp"

#include <algorithm>

#include "ports/stage.hpp"

namespace pinion::runtime {
namespace {

/// The host waits for a batch only while the next ones are queued, so the device never runs dry.
constexpr std::uint64_t launches_per_batch = 128;
constexpr std::size_t batches_ahead = 2;

std::vector<ProgramRequest> requests_for(const plan::Plan& plan) {
  std::vector<ProgramRequest> requests;
  std::ranges::transform(plan.kernels, std::back_inserter(requests), request_for);
  return requests;
}

EventInfo describe(const cl::Event& event) {
  const cl_int status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
  constexpr std::array by_code = {EventStatus::Complete, EventStatus::Running, EventStatus::Submitted,
                                  EventStatus::Queued};
  return {event.getInfo<CL_EVENT_COMMAND_TYPE>() == CL_COMMAND_NDRANGE_KERNEL,
          status < 0 ? EventStatus::Failed : by_code.at(status)};
}

}  // namespace

Executor::OnDevice::OnDevice(const plan::Plan& plan, ir::Dataflow& graph, const DeviceInfo& device,
                             const BuildSettings& settings)
    : plan_(plan),
      graph_(graph),
      device_info_(device),
      settings_(settings),
      device_(device_handle(device)),
      context_(shared_context(device)),
      queue_(cl::CommandQueue(**context_, device_)),
      programs_(build_programs(**context_, device, requests_for(plan), settings)),
      calls_(std::make_unique<Calls>(context_, *queue_, device, settings, plan, graph)) {
  for (const plan::Buffer& buffer : plan.buffers)
    buffers_.emplace_back(cl::Buffer(**context_, CL_MEM_READ_WRITE, kernels::allocated_bytes(buffer.bytes)));
  for (const plan::Section& section : plan.sections) {
    std::vector<BoundLaunch>& bound = sections_.emplace_back();
    for (const plan::Launch& launch : section) {
      bound.push_back({launch, {sections_.size() - 1, bound.size()}});
      if (!launch.call) bound.back().kernel.emplace(plan.kernels[launch.kernel], programs_[launch.kernel]);
    }
  }
  for (std::size_t number = 0; number < graph.ports.size(); ++number) add_memory_for(number);
}

void Executor::OnDevice::enqueue(std::size_t section, cl_int steps, cl::Event* last) {
  for (BoundLaunch& launch : sections_[section]) {
    cl::Event* done = &launch == &sections_[section].back() ? last : nullptr;
    recorder_ ? enqueue_recorded(launch, steps, done) : enqueue(launch, steps, swapped_, done);
  }
}

void Executor::OnDevice::advance(std::uint64_t steps) {
  while (steps > 0 && plan_.changes_states()) {
    const auto now = static_cast<cl_int>(std::min<std::uint64_t>(steps, plan_.stride_steps));
    const std::size_t section = section_for(now);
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

void Executor::OnDevice::finish() {
  if (!batches_.empty()) {
    last_step_ = std::move(batches_.back());
    batches_.clear();
    (*last_step_)->wait();
  }
  for (auto& [slot, memory] : port_memory_) memory.host();
}

RuntimeInfo Executor::OnDevice::info() const {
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

void Executor::OnDevice::hand_over() {
  for (const auto& [giver, taker] : plan_.handovers)
    std::swap(*buffers_[number_of(giver.spare())], *buffers_[number_of(taker)]);
}

void Executor::OnDevice::enqueue(BoundLaunch& bound, cl_int steps, bool flag, cl::Event* done) {
  const plan::Launch& launch = bound.launch;
  const auto argument = [&](std::size_t k) -> const cl::Buffer& { return buffer(launch.arguments[k]); };
  if (bound.kernel) return bound.kernel->enqueue(*queue_, argument, steps, flag, done);
  std::vector<cl::Buffer> arguments;
  for (const plan::Place& place : launch.arguments) arguments.push_back(buffer(place));
  calls_->enqueue(*launch.call, arguments);
  if (done != nullptr) queue_->enqueueMarkerWithWaitList(nullptr, done);
}

void Executor::OnDevice::enqueue_recorded(BoundLaunch& bound, cl_int steps, cl::Event* done) {
  if (!bound.kernel || bound.kernel->clears_outputs())
    return recorder_->add_all(bound.site, [&] { enqueue(bound, steps, swapped_, done); });
  cl::Event command;
  enqueue(bound, steps, swapped_, &command);
  recorder_->add(bound.site, command);
  // An event can be tracked only once.
  if (done != nullptr) queue_->enqueueMarkerWithWaitList(nullptr, done);
}

void Executor::OnDevice::add_memory_for(std::size_t number) {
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

}  // namespace pinion::runtime
