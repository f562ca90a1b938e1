#include "vkfft_plan.hpp"

#include <algorithm>
#include <clocale>
#include <exception>
#include <optional>
#include <vector>

#include "ir/fail.hpp"

namespace pinion::runtime {
namespace {

/// VkFFT sizes work-groups by local memory. A CPU has so much that they would overflow its threads' stacks.
cl_ulong usable_local_memory(const DeviceInfo& device) {
  return std::min<cl_ulong>(device.local_memory_bytes, 65536);
}

/// Stands in for the calls of VkFFT that we must change, on this thread and while a plan is made.
class Planning {
 public:
  Planning(const DeviceInfo& device, const ProgramBuilder& build) : device_(device), build_(build) {
    current = this;
  }
  Planning(const Planning&) = delete;
  ~Planning() { freelocale(uselocale(previous_locale_)); }

  void rethrow_build_failure() const {
    if (build_failure_) std::rethrow_exception(build_failure_);
  }

  static cl_program built_program(const char* source, cl_int* status) try {
    cl::Program program = current->build_(source);
    *status = CL_SUCCESS;
    return std::exchange(program(), nullptr);
  } catch (...) {
    // VkFFT is C, and cleans up only after an error code.
    current->build_failure_ = std::current_exception();
    *status = CL_BUILD_PROGRAM_FAILURE;
    return nullptr;
  }

  static cl_int device_info(cl_device_id device, cl_device_info name, std::size_t size, void* value) {
    if (name != CL_DEVICE_LOCAL_MEM_SIZE) return clGetDeviceInfo(device, name, size, value, nullptr);
    *static_cast<cl_ulong*>(value) = usable_local_memory(current->device_);
    return CL_SUCCESS;
  }

 private:
  static inline thread_local Planning* current = nullptr;

  const DeviceInfo& device_;
  const ProgramBuilder& build_;
  std::exception_ptr build_failure_;
  locale_t previous_locale_ = uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
};

char* keep_process_locale() { return nullptr; }

}  // namespace
}  // namespace pinion::runtime

// VkFFT would switch the whole process's locale to print its constants, and its own way to save binaries cuts
// them at the first zero byte. With our builder its programs are cached and shared like all others.
#define setlocale(category, name) pinion::runtime::keep_process_locale()
#define clCreateProgramWithSource(context, count, sources, lengths, status) \
  pinion::runtime::Planning::built_program(*(sources), status)
#define clBuildProgram(...) CL_SUCCESS
#define clGetDeviceInfo(device, name, size, value, size_out) \
  pinion::runtime::Planning::device_info(device, name, size, value)
#define VKFFT_BACKEND 3
#include <vkFFT.h>
#undef setlocale
#undef clCreateProgramWithSource
#undef clBuildProgram
#undef clGetDeviceInfo

namespace pinion::runtime {
namespace {

/// VkFFT has its axes fastest first, and refuses those of length 1.
void set_axes(VkFFTConfiguration& settings, const FftShape& shape) {
  struct Axis {
    std::uint64_t length;
    bool transformed;
  };
  std::vector<Axis> axes;
  for (std::size_t k = shape.extents.rank(); k-- > 0;) {
    const Axis axis{static_cast<std::uint64_t>(shape.extents[k]), (shape.axes >> k & 1) != 0};
    if (axis.length == 1) continue;
    if (!axes.empty() && !axes.back().transformed && !axis.transformed) {
      axes.back().length *= axis.length;
    } else {
      axes.push_back(axis);
    }
  }
  if (!axes.back().transformed) {
    settings.numberBatches = axes.back().length;
    axes.pop_back();
  }
  settings.FFTdim = axes.size();
  for (std::size_t k = 0; k < axes.size(); ++k) {
    settings.size[k] = axes[k].length;
    settings.omitDimension[k] = !axes[k].transformed;
  }
}

}  // namespace

std::string to_string(const FftShape& shape) {
  return fmt::format("the {} {} FFT of float{}{} with axis mask {:#b}", shape.real ? "real" : "complex",
                     shape.inverse ? "inverse" : "forward", shape.float64 ? 64 : 32, to_string(shape.extents),
                     shape.axes);
}

bool VkFftPlan::takes_real(const DeviceInfo& device, const FftShape& shape) {
  const std::uint64_t length = shape.extents.extents().back();
  // A row of odd length must fit local memory, even when Bluestein's algorithm pads it fourfold.
  const bool fits = 4 * length * (shape.float64 ? 16 : 8) <= usable_local_memory(device);
  return length > 1 && (length % 2 == 0 || fits);
}

/// VkFFT keeps pointers to the handles here, and reads them at each launch.
struct VkFftPlan::State {
  ~State() { deleteVkFFT(&application); }

  void check(VkFFTResult result, const char* routine) const {
    if (result != VKFFT_SUCCESS) {
      fail<DeviceError>("{} failed with VkFFT error {} for {}", routine, static_cast<int>(result),
                        to_string(shape));
    }
  }

  FftShape shape;
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  cl_command_queue queue = nullptr;
  cl_mem from = nullptr;
  cl_mem to = nullptr;
  VkFFTApplication application{};
  std::optional<Tracked<cl::Buffer>> temporary;
};

VkFftPlan::VkFftPlan(const cl::Context& context, const DeviceInfo& device, const FftShape& shape,
                     const ProgramBuilder& build)
    : state_(std::make_unique<State>(shape, context(), device_handle(device)())) {
  VkFFTConfiguration settings{};
  settings.context = &state_->context;
  settings.device = &state_->device;
  settings.doublePrecision = shape.float64;
  settings.performR2C = shape.real;
  (shape.inverse ? settings.makeInversePlanOnly : settings.makeForwardPlanOnly) = 1;
  set_axes(settings, shape);
  settings.useLUT = 1;  // Else the twiddle factors come from native_sin, of any accuracy.
  // Two real rows can share one complex transform, but then a NaN in one spoils the other.
  if (settings.FFTdim == 1) settings.disableMergeSequencesR2C = 1;

  // The real side is always VkFFT's "input".
  const bool writes_input = shape.real && shape.inverse;
  settings.isInputFormatted = 1;
  settings.inputBufferStride[0] = settings.size[0];
  settings.inverseReturnToInputBuffer = writes_input;
  settings.inputBuffer = writes_input ? &state_->to : &state_->from;
  settings.buffer = writes_input ? &state_->from : &state_->to;

  const Planning planning(device, build);
  const VkFFTResult result = initializeVkFFT(&state_->application, settings);
  if (result != VKFFT_SUCCESS) state_->application = {};  // It has deleted itself.
  planning.rethrow_build_failure();
  state_->check(result, "initializeVkFFT");
  if (const VkFFTConfiguration& chosen = state_->application.configuration; chosen.allocateTempBuffer)
    state_->temporary.emplace(cl::Buffer(*chosen.tempBuffer, true));
}

VkFftPlan::~VkFftPlan() = default;

void VkFftPlan::enqueue(const cl::CommandQueue& queue, const cl::Buffer& from, const cl::Buffer& to) {
  state_->queue = queue();
  state_->from = from();
  state_->to = to();
  VkFFTLaunchParams launch{};
  launch.commandQueue = &state_->queue;
  state_->check(VkFFTAppend(&state_->application, state_->shape.inverse ? 1 : -1, &launch), "VkFFTAppend");
}

}  // namespace pinion::runtime
