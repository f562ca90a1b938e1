#include "executor.hpp"

#include <algorithm>
#include <array>
#include <deque>

#include "ir/fail.hpp"
#include "programs.hpp"
#include "transfer.hpp"

namespace pinion::runtime {
namespace {

/// The host waits for a batch only while the next ones are queued, so the device never runs dry.
constexpr std::uint64_t launches_per_batch = 128;
constexpr std::size_t batches_ahead = 2;

void check_device_limits(const plan::Plan& plan, const DeviceInfo& device) {
  if (!device.has_float64 &&
      std::ranges::any_of(plan.kernels, [](const auto& record) { return record.kernel.uses_float64(); })) {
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
  OnDevice(const plan::Plan& plan, const DeviceInfo& device, const BuildSettings& settings)
      : plan_(plan),
        device_(device_handle(device)),
        context_(shared_context(device)),
        queue_(cl::CommandQueue(**context_, device_)),
        programs_(build_programs(**context_, device, plan.kernels, settings)) {
    for (const plan::Buffer& buffer : plan.buffers)
      buffers_.emplace_back(cl::Buffer(**context_, CL_MEM_READ_WRITE, buffer.bytes));
    for (const plan::Section& section : plan.sections) {
      std::vector<BoundLaunch>& bound = sections_.emplace_back();
      for (const plan::Launch& launch : section) {
        bound.push_back({plan.kernels[launch.kernel], {bind(launch, false), bind(launch, true)}});
      }
    }
  }

  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() { clFinish((*queue_)()); }

  void enqueue(std::size_t section, cl_int steps, cl::Event* last = nullptr) {
    for (BoundLaunch& launch : sections_[section]) {
      cl::Kernel& kernel = *launch.kernels[swapped_ ? 1 : 0];
      const auto& [description, geometry, source] = launch.record;
      if (description.schedule.is_stencil())
        kernel.setArg(description.inputs.size() + description.outputs.size(), steps);
      queue_->enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(geometry.groups * geometry.group_size),
                                   cl::NDRange(geometry.group_size), nullptr,
                                   &launch == &sections_[section].back() ? last : nullptr);
    }
  }

  void advance(std::uint64_t steps) {
    if (sections_[plan::Step].empty() || steps == 0) return;
    std::deque<Tracked<cl::Event>> batches;
    for (std::uint64_t batch_start = launches_; steps > 0;) {
      const auto now = static_cast<cl_int>(std::min<std::uint64_t>(steps, plan_.stride_steps));
      const std::size_t section = now > 1 ? plan::Stride : plan::Step;
      steps -= now;
      launches_ += sections_[section].size();
      const bool ends_batch = steps == 0 || launches_ - batch_start >= launches_per_batch;
      cl::Event last;
      enqueue(section, now, ends_batch ? &last : nullptr);
      swapped_ = !swapped_;
      if (!ends_batch) continue;
      batch_start = launches_;
      batches.emplace_back(std::move(last));
      queue_->flush();
      if (batches.size() <= batches_ahead) continue;
      batches.front()->wait();
      batches.pop_front();
    }
    last_step_ = std::move(batches.back());
    (*last_step_)->wait();
  }

  const cl::CommandQueue& queue() const { return *queue_; }
  const cl::Buffer& buffer(plan::Place place) const { return buffer(place, swapped_); }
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
  /// A kernel object for each way round of the states' buffers, so that stepping binds no buffer.
  struct BoundLaunch {
    const kernels::Record& record;
    std::array<Tracked<cl::Kernel>, 2> kernels;
  };

  const cl::Buffer& buffer(plan::Place place, bool swapped) const {
    return *buffers_[swapped ? place.twin : place.buffer];
  }

  Tracked<cl::Kernel> bind(const plan::Launch& launch, bool swapped) const {
    const auto& [program, info] = programs_[launch.kernel];
    Tracked kernel(cl::Kernel(**program, info.kernel_name.c_str()));
    for (cl_uint number = 0; const plan::Place& place : launch.arguments)
      kernel->setArg(number++, buffer(place, swapped));
    if (plan_.kernels[launch.kernel].kernel.schedule.is_stencil())
      kernel->setArg(launch.arguments.size() + 1, cl_int{swapped});
    return kernel;
  }

  const plan::Plan& plan_;
  cl::Device device_;
  std::shared_ptr<const Tracked<cl::Context>> context_;
  Tracked<cl::CommandQueue> queue_;
  std::vector<BuiltProgram> programs_;
  std::vector<Tracked<cl::Buffer>> buffers_;
  std::vector<std::vector<BoundLaunch>> sections_;
  std::optional<Tracked<cl::Event>> last_step_;
  bool swapped_ = false;
  std::uint64_t launches_ = 0;
};

Executor::Executor(const plan::Plan& plan, const DeviceInfo& device, const BuildSettings& settings) {
  check_device_limits(plan, device);
  translating_errors([&] { device_ = std::make_unique<OnDevice>(plan, device, settings); });
}

Executor::~Executor() = default;

void Executor::run(std::uint32_t section) {
  translating_errors([&] { device_->enqueue(section, 1); });
}

void Executor::advance(std::uint64_t steps) {
  translating_errors([&] { device_->advance(steps); });
}

void Executor::upload(plan::Place place, const Array& array) {
  translating_errors([&] { copy_to_device(device_->queue(), device_->buffer(place), array); });
}

Array Executor::download(plan::Place place, const FieldType& type) {
  return translating_errors([&] { return copy_from_device(device_->queue(), device_->buffer(place), type); });
}

std::uint64_t Executor::launches() const { return device_->launches(); }

RuntimeInfo Executor::info() const {
  return translating_errors([&] { return device_->info(); });
}

}  // namespace pinion::runtime
