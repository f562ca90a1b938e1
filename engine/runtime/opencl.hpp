#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <memory>
#include <string_view>
#include <utility>

#include "pinion/device.hpp"
#include "record/register.hpp"

namespace pinion::runtime {

/// Throws the DeviceError for a failed call.
[[noreturn]] void rethrow(const cl::Error& error);

void note_live(const void* handle, std::string_view type_name, unsigned (*count_references)(const void*));
void note_released(const void* handle);

template <class Object>
struct ObjectKind;
// clang-format off
template <> struct ObjectKind<cl::Context> { static constexpr auto name = "cl_context"; static constexpr auto references = CL_CONTEXT_REFERENCE_COUNT; };
template <> struct ObjectKind<cl::CommandQueue> { static constexpr auto name = "cl_command_queue"; static constexpr auto references = CL_QUEUE_REFERENCE_COUNT; };
template <> struct ObjectKind<cl::Program> { static constexpr auto name = "cl_program"; static constexpr auto references = CL_PROGRAM_REFERENCE_COUNT; };
template <> struct ObjectKind<cl::Kernel> { static constexpr auto name = "cl_kernel"; static constexpr auto references = CL_KERNEL_REFERENCE_COUNT; };
template <> struct ObjectKind<cl::Buffer> { static constexpr auto name = "cl_mem"; static constexpr auto references = CL_MEM_REFERENCE_COUNT; };
template <> struct ObjectKind<cl::Event> { static constexpr auto name = "cl_event"; static constexpr auto references = CL_EVENT_REFERENCE_COUNT; };
// clang-format on

/// An OpenCL object that `report_live_objects` lists for as long as this holds it. Every object we keep is
/// one.
template <class Object>
class Tracked {
 public:
  explicit Tracked(Object object) : object_(std::move(object)) {
    note_live(object_(), ObjectKind<Object>::name, count_references);
  }
  Tracked(Tracked&& other) noexcept : object_(std::move(other.object_)) {}
  Tracked& operator=(Tracked&& other) noexcept {
    std::swap(object_(), other.object_());
    return *this;
  }
  ~Tracked() {
    if (object_() != nullptr) note_released(object_());
  }

  Object& operator*() { return object_; }
  const Object& operator*() const { return object_; }
  Object* operator->() { return &object_; }
  const Object* operator->() const { return &object_; }

 private:
  static unsigned count_references(const void* handle) {
    const Object retained(static_cast<typename Object::cl_type>(const_cast<void*>(handle)), true);
    return retained.template getInfo<ObjectKind<Object>::references>() - 1;
  }

  Object object_;
};

inline void enqueue_zeros(const cl::CommandQueue& queue, const cl::Buffer& buffer,
                          const kernels::Register& reg) {
  queue.enqueueFillBuffer(buffer, cl_uint4{}, 0, kernels::allocated_bytes(reg.bytes()));
}

cl::Device device_handle(const DeviceInfo& device);

/// Machines on one device share a context, which lasts as long as any of them.
std::shared_ptr<const Tracked<cl::Context>> shared_context(const DeviceInfo& device);

}  // namespace pinion::runtime
