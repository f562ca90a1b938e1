#include "executor.hpp"

#include <algorithm>

#include "ir/fail.hpp"
#include "on_device.hpp"
#include "transfer.hpp"

namespace pinion::runtime {
namespace {

bool uses_float64(const plan::Plan& plan, const ir::Dataflow& graph) {
  for (const ir::NodeId call : plan.calls()) {
    if (std::ranges::count(plan::call_registers(graph, call), Element::Float64, &kernels::Register::element) >
        0)
      return true;
  }
  return std::ranges::any_of(plan.kernels, [](const auto& record) { return record.kernel.uses_float64(); });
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

template <class Call>
auto translating_errors(Call call) try {
  return call();
} catch (const cl::Error& error) {
  rethrow(error);
}

}  // namespace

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

void Executor::race(Site site, std::vector<Entrant>& entrants) {
  translating_errors([&] { device_->race(site, entrants); });
}

std::vector<double> Executor::time_steps(const std::vector<int>& counts) {
  return translating_errors([&] { return device_->time_steps(counts); });
}

void Executor::change_kernel(std::uint32_t kernel, const Entrant& winner,
                             const std::function<void()>& change_plan) {
  translating_errors([&] { device_->change_kernel(kernel, *winner.program, change_plan); });
}

void Executor::drop_stride() { device_->drop_stride(); }

void Executor::record(const std::function<void()>& work, const LaunchTimes& report) {
  translating_errors([&] { device_->record(work, report); });
}

std::string Executor::list_variants() const { return device_->calls().list_variants(); }

std::uint64_t Executor::launches() const { return device_->launches(); }

RuntimeInfo Executor::info() const {
  return translating_errors([&] { return device_->info(); });
}

}  // namespace pinion::runtime
