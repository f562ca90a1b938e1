#include "user_kernel.hpp"

#include <algorithm>
#include <chrono>
#include <limits>

#include "ir/fail.hpp"

namespace pinion::runtime {
namespace {

cl::NDRange range_of(const Shape& shape) {
  const auto axis = [&](std::size_t k) { return static_cast<std::size_t>(shape[shape.rank() - 1 - k]); };
  switch (shape.rank()) {
    case 0: return cl::NullRange;
    case 1: return {axis(0)};
    case 2: return {axis(0), axis(1)};
    default: return {axis(0), axis(1), axis(2)};
  }
}

/// All that a timing depends on, but the device.
std::string identity_of(const ir::Call& call, const std::vector<kernels::Register>& registers) {
  std::string text;
  for (const auto& [function, source, work_items, group, writes_everything] : call.variants) {
    text += fmt::format("{} {} {} {} {}\n{}", function, to_string(work_items), to_string(group),
                        writes_everything, source.size(), source);
  }
  for (const kernels::Register& reg : registers) text += to_string(FieldType{reg.extents, {}, reg.element});
  return text;
}

/// Some drivers accept a launch beyond these limits, and then abort.
void check_limits(const cl::Kernel& kernel, const DeviceInfo& device, const Shape& group) {
  const cl::Device handle = device_handle(device);
  const std::size_t most_items = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(handle);
  const std::vector<std::size_t> most_along = handle.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(handle);
  for (std::size_t k = 0; k < required.size(); ++k) {
    const std::size_t along = k < group.rank() ? group[group.rank() - 1 - k] : 1;
    if (std::cmp_greater(group.count(), most_items) || along > most_along.at(k))
      fail<DeviceError>("its group {} is too large for {}, which takes {} work-items", to_string(group),
                        device.name, most_items);
    if (required[k] != 0 && (required[k] != along || group.rank() == 0))
      fail<DeviceError>("its group {} is not its reqd_work_group_size", to_string(group));
  }
  if (const auto bytes = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(handle);
      bytes > device.local_memory_bytes) {
    fail<DeviceError>("it needs {} of local memory, and {} has {}", plan::byte_size(bytes), device.name,
                      plan::byte_size(device.local_memory_bytes));
  }
}

}  // namespace

UserKernel::UserKernel(const cl::Context& context, const DeviceInfo& device, const BuildSettings& settings,
                       ir::Node& node, std::vector<kernels::Register> registers)
    : description_(ir::describe(node)),
      call_(*node.call),
      registers_(std::move(registers)),
      variants_(call_.variants.size()) {
  if (const auto cache = cache_directory_of(settings); !cache.empty() && variants_.size() > 1)
    remembered_.emplace(cache, device, "the fastest variant", identity_of(call_, registers_));
  if (const auto number = remembered_ && !call_.fastest ? remembered_->load() : std::nullopt)
    call_.fastest = std::stoul(std::string(number->begin(), number->end()));

  std::string faults;
  const auto try_to_build = [&](std::size_t number) {
    try {
      build(number, context, device, settings);
    } catch (const DeviceError& error) {
      variants_[number] = {.remark = fmt::format("cannot run: {}", error.what())};
      faults += fmt::format("\n'{}' {}", call_.variants[number].function, variants_[number].remark);
    }
    return variants_[number].kernel.has_value();
  };
  if (call_.fastest && try_to_build(*call_.fastest)) return;
  call_.fastest.reset();
  std::vector<std::uint32_t> usable;
  for (std::uint32_t number = 0; number < variants_.size(); ++number) {
    if (try_to_build(number)) usable.push_back(number);
  }
  if (usable.empty()) fail<BuildError>("{}:{}", description_, faults);
  if (usable.size() == 1) call_.fastest = usable[0];
}

void UserKernel::build(std::size_t number, const cl::Context& context, const DeviceInfo& device,
                       const BuildSettings& settings) {
  const KernelVariant& given = call_.variants[number];
  Variant& variant = variants_[number];
  variant.program =
      build_programs(context, device, {{.name = given.function, .source = given.source}}, settings)[0];
  try {
    variant.kernel.emplace(cl::Kernel(**variant.program.program, given.function.c_str()));
  } catch (const cl::Error& error) {
    if (error.err() != CL_INVALID_KERNEL_NAME) throw;
    throw DeviceError("its source has no kernel of that name");
  }
  if (const cl_uint count = (*variant.kernel)->getInfo<CL_KERNEL_NUM_ARGS>(); count != registers_.size())
    fail<DeviceError>("it takes {} arguments, and there are {} inputs and outputs", count, registers_.size());
  check_limits(**variant.kernel, device, given.group);
}

void UserKernel::launch(std::size_t number, const cl::CommandQueue& queue,
                        const std::vector<cl::Buffer>& arguments) {
  const KernelVariant& given = call_.variants[number];
  cl::Kernel& kernel = **variants_[number].kernel;
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    if (clSetKernelArg(kernel(), k, sizeof(cl_mem), static_cast<const void*>(&arguments[k]())) != CL_SUCCESS)
      fail<DeviceError>("{}: argument {} of '{}' is not a global pointer", description_, k, given.function);
    if (k >= call_.operands.size() && !given.writes_everything)
      enqueue_zeros(queue, arguments[k], registers_[k]);
  }
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, range_of(given.work_items), range_of(given.group));
}

void UserKernel::settle_on_fastest(const cl::CommandQueue& queue, const std::vector<cl::Buffer>& arguments) {
  constexpr int trials = 4;  // The first also warms the driver.
  std::vector<double> seconds(variants_.size(), std::numeric_limits<double>::infinity());
  queue.finish();
  for (int trial = 0; trial < trials; ++trial) {
    for (std::size_t number = 0; number < variants_.size(); ++number) {
      if (!variants_[number].kernel) continue;
      const auto start = std::chrono::steady_clock::now();
      launch(number, queue, arguments);
      queue.finish();
      seconds[number] = std::min(
          seconds[number], std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
      variants_[number].remark = fmt::format("timed at {:.1f} us", 1e6 * seconds[number]);
    }
  }
  call_.fastest = std::ranges::min_element(seconds) - seconds.begin();
  const std::string text = std::to_string(*call_.fastest);
  if (remembered_) remembered_->store({text.begin(), text.end()});
}

void UserKernel::enqueue(const cl::CommandQueue& queue, const std::vector<cl::Buffer>& arguments) {
  if (!call_.fastest) settle_on_fastest(queue, arguments);
  launch(*call_.fastest, queue, arguments);
}

std::string UserKernel::list_variants() const {
  std::string text = fmt::format("Variants of {}:\n", description_);
  for (std::size_t number = 0; number < variants_.size(); ++number) {
    const std::string& remark = variants_[number].remark;
    text += fmt::format("  {} '{}'{}{}\n", number, call_.variants[number].function,
                        call_.fastest == number ? ", in use" : "", remark.empty() ? "" : ", " + remark);
  }
  return text;
}

}  // namespace pinion::runtime
