#include "vkfft_plan.hpp"

#include <algorithm>
#include <bit>
#include <boost/algorithm/string/replace.hpp>
#include <clocale>
#include <exception>
#include <functional>
#include <optional>
#include <vector>

#include "ir/fail.hpp"
#include "pinion/opencl_objects.hpp"

namespace pinion::runtime {
namespace {

/// VkFFT sizes work-groups by local memory. A CPU has so much that they would overflow its threads' stacks.
cl_ulong usable_local_memory(const DeviceInfo& device) {
  return std::min<cl_ulong>(device.local_memory_bytes, 65536);
}

using ProgramBuilder = std::function<cl::Program(const std::string& source)>;

/// Stands in for the calls of VkFFT that we must change, on this thread and while a plan is made.
class Planning {
 public:
  Planning(cl_ulong local_memory, const ProgramBuilder& build) : local_memory_(local_memory), build_(build) {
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
    *static_cast<cl_ulong*>(value) = current->local_memory_;
    return CL_SUCCESS;
  }

 private:
  static inline thread_local Planning* current = nullptr;

  cl_ulong local_memory_;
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

bool is_hopper(const DeviceInfo& device) {
  return std::ranges::count(device.extensions, "cl_nv_device_attribute_query") > 0 &&
         device_handle(device).getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>() == 9;
}

struct Blocking {
  cl_ulong local_memory;
  cl_ulong column_bytes;  ///< A work-group takes as many columns side by side as fill these.
};

/// How VkFFT can do each axis of a filter in one kernel; with more, the spectrum would be out of order. Under
/// 32 bytes of columns, a GPU loses in loads what it gains in kernels.
std::optional<Blocking> blocking_for_filter(const DeviceInfo& device, const VkFFTConfiguration& settings) {
  const auto needed = [&](cl_ulong column_bytes) {
    const cl_ulong bytes = std::max(settings.size[0] * (settings.doublePrecision != 0 ? 16 : 8),
                                    std::max(settings.size[1], settings.size[2]) * column_bytes);
    // VkFFT may round down to a power of two, and on NVIDIA it first sets some bytes aside.
    return std::bit_ceil(bytes) + (device.vendor.starts_with("NVIDIA") ? 1024 : 0);
  };
  if (needed(32) <= usable_local_memory(device)) return Blocking{usable_local_memory(device), 32};
  if (!is_hopper(device)) return std::nullopt;
  // Its driver declares 48 KiB, but builds and runs kernels with all that the chip has.
  constexpr cl_ulong hopper_bytes = cl_ulong{227} * 1024;
  for (const cl_ulong column_bytes : {64, 32}) {
    if (needed(column_bytes) <= hopper_bytes) return Blocking{needed(column_bytes), column_bytes};
  }
  return std::nullopt;
}

/// VkFFT wants a complex factor for every plane. Ours may be real, and one may serve all planes.
std::string with_our_factor(std::string source, const FilterShape& shape) {
  if (source.find("kernel_obj") == std::string::npos) return source;
  const char* real = shape.transform.float64 ? "double" : "float";
  const std::string at =
      shape.shares_factor() ? fmt::format("inoutID % {}u", shape.factor.count()) : "inoutID";
  const std::string_view theirs = "kernel_obj[inoutID+0]";
  if (source.find(theirs) == std::string::npos) fail<BuildError>("VkFFT reads its factor in an unknown way");
  boost::replace_all(source, theirs,
                     shape.real_factor
                         ? fmt::format("(({0}2)(((__global {0}*)kernel_obj)[{1}], 0))", real, at)
                         : fmt::format("kernel_obj[{}]", at));
  return source;
}

}  // namespace

std::string to_string(const FftShape& shape) {
  return fmt::format("the {} {} FFT of float{}{} with axis mask {:#b}", shape.real ? "real" : "complex",
                     shape.inverse ? "inverse" : "forward", shape.float64 ? 64 : 32, to_string(shape.extents),
                     shape.axes);
}

bool VkFftPlan::needs_bluestein(std::int64_t length) {
  for (const int radix : {2, 3, 5, 7, 11, 13}) {
    while (length % radix == 0) length /= radix;
  }
  return length > 1;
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

  /// What all plans have in common. The real side is always VkFFT's "input".
  VkFFTConfiguration common_settings() {
    VkFFTConfiguration settings{};
    settings.context = &context;
    settings.device = &device;
    settings.doublePrecision = shape.float64;
    settings.performR2C = shape.real;
    set_axes(settings, shape);
    settings.useLUT = 1;  // Else the twiddle factors come from native_sin, of any accuracy.
    // Two real rows can share one complex transform, but then a NaN in one spoils the other.
    if (settings.FFTdim == 1) settings.disableMergeSequencesR2C = 1;
    settings.isInputFormatted = 1;
    settings.inputBufferStride[0] = settings.size[0];
    settings.inputBuffer = &from;
    settings.buffer = &to;
    return settings;
  }

  void initialise(const VkFFTConfiguration& settings, cl_ulong local_memory, const ProgramBuilder& build) {
    const Planning planning(local_memory, build);
    const VkFFTResult result = initializeVkFFT(&application, settings);
    if (result != VKFFT_SUCCESS) application = {};  // It has deleted itself.
    planning.rethrow_build_failure();
    check(result, "initializeVkFFT");
    if (const VkFFTConfiguration& chosen = application.configuration; chosen.allocateTempBuffer)
      temporary.emplace(cl::Buffer(*chosen.tempBuffer, true));
  }

  FftShape shape;
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  cl_command_queue queue = nullptr;
  cl_mem from = nullptr;
  cl_mem to = nullptr;
  cl_mem factor = nullptr;
  cl_mem spectrum = nullptr;
  VkFFTApplication application{};
  std::optional<Tracked<cl::Buffer>> temporary;
  std::optional<Tracked<cl::Buffer>> half_spectrum;  ///< A real filter's.
};

VkFftPlan::VkFftPlan(std::unique_ptr<State> state) : state_(std::move(state)) {}

VkFftPlan::VkFftPlan(const cl::Context& context, const DeviceInfo& device, const FftShape& shape,
                     FftPrograms& programs)
    : VkFftPlan(std::make_unique<State>(shape, context(), device_handle(device)())) {
  VkFFTConfiguration settings = state_->common_settings();
  (shape.inverse ? settings.makeInversePlanOnly : settings.makeForwardPlanOnly) = 1;
  if (shape.real && shape.inverse) {
    settings.inverseReturnToInputBuffer = 1;
    std::swap(settings.inputBuffer, settings.buffer);
  }
  state_->initialise(settings, usable_local_memory(device),
                     [&](const std::string& source) { return programs.build(source); });
}

std::unique_ptr<VkFftPlan> VkFftPlan::for_filter(const cl::Context& context, const DeviceInfo& device,
                                                 const FilterShape& shape, FftPrograms& programs) try {
  const FftShape& transform = shape.transform;
  if (transform.extents.extents().back() == 1) return nullptr;
  auto state = std::make_unique<State>(transform, context(), device_handle(device)());
  VkFFTConfiguration settings = state->common_settings();
  const std::optional<Blocking> blocking = blocking_for_filter(device, settings);
  if (settings.FFTdim == 1 || !blocking ||
      std::any_of(settings.size, settings.size + settings.FFTdim, needs_bluestein)) {
    return nullptr;
  }
  settings.performConvolution = 1;
  settings.kernel = &state->factor;
  std::swap(settings.coordinateFeatures, settings.numberBatches);  // It would invert only the first batch.
  settings.normalize = 1;
  settings.coalescedMemory = blocking->column_bytes;
  settings.bufferStride[0] = shape.pitch();
  if (transform.real) {
    settings.inverseReturnToInputBuffer = 1;
    settings.buffer = &state->spectrum;
  }
  state->initialise(settings, blocking->local_memory, [&](const std::string& source) {
    return programs.build(with_our_factor(source, shape));
  });
  if (transform.real) {
    state->half_spectrum.emplace(cl::Buffer(context, CL_MEM_READ_WRITE, shape.spectrum_bytes(shape.pitch())));
    state->spectrum = (**state->half_spectrum)();
    // With an output buffer in its settings, VkFFT would give the spectrum that buffer's strides.
    state->application.localFFTPlan_inverse->axes[0][0].outputBuffer = &state->to;
  }
  std::unique_ptr<VkFftPlan> plan(new VkFftPlan(std::move(state)));
  if (blocking->local_memory > device.local_memory_bytes) {
    // A driver may hold to the local memory that it declares, in a build or in a launch, so one is tried.
    const cl::CommandQueue queue(context, device_handle(device));
    const cl::Buffer scratch(context, CL_MEM_READ_WRITE, shape.spectrum_bytes(shape.pitch()));
    plan->enqueue(queue, scratch, scratch, scratch);
    queue.finish();
  }
  return plan;
} catch (const DeviceError&) {
  return nullptr;
} catch (const cl::Error&) {
  return nullptr;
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

void VkFftPlan::enqueue(const cl::CommandQueue& queue, const cl::Buffer& from, const cl::Buffer& factor,
                        const cl::Buffer& to) {
  state_->factor = factor();
  enqueue(queue, from, to);
}

}  // namespace pinion::runtime
