#include "fft.hpp"

#include <bit>
#include <optional>

#include "fft_kernels.hpp"
#include "ir/fail.hpp"
#include "vkfft_plan.hpp"

namespace pinion::runtime {
namespace {

/// The steps around a real transform. A row has LENGTH numbers, or HALF in a spectrum. ROWS and LAYERS are
/// the lengths of the other transformed axes.
constexpr const char* real_steps = R"(
#define HALF (LENGTH / 2 + 1)
#define EDGES (2 - LENGTH % 2)

uint opposite_row(uint row) {
  const uint y = row % ROWS, z = row / ROWS % LAYERS;
  return row - (z * ROWS + y) + (LAYERS - z) % LAYERS * ROWS + (ROWS - y) % ROWS;
}
Complex conjugate(Complex value) { return (Complex)(value.x, -value.y); }

void make_hermitian_at(global Complex* from, global Complex* to, uint at) {
  const uint row = at / EDGES, opposite = opposite_row(row), x = at % EDGES * (HALF - 1);
  const Complex own = from[row * HALF + x];
  if (row == opposite) to[row * HALF + x] = (Complex)(own.x, 0);
  if (row >= opposite) return;
  const Complex mean = own * (Real)0.5f + conjugate(from[opposite * HALF + x]) * (Real)0.5f;
  to[row * HALF + x] = mean;
  to[opposite * HALF + x] = conjugate(mean);
}
void to_complex_at(global Real* from, global Complex* to, uint at) { to[at] = (Complex)(from[at], 0); }
void to_real_at(global Complex* from, global Real* to, uint at) { to[at] = from[at].x; }
void to_half_spectrum_at(global Complex* from, global Complex* to, uint at) {
  to[at] = from[at / HALF * LENGTH + at % HALF];
}
void to_full_spectrum_at(global Complex* from, global Complex* to, uint at) {
  const uint row = at / LENGTH, x = at % LENGTH;
  to[at] = x < HALF ? from[row * HALF + x] : conjugate(from[opposite_row(row) * HALF + LENGTH - x]);
}

STEP(make_hermitian, Complex, Complex)
STEP(to_complex, Real, Complex)
STEP(to_real, Complex, Real)
STEP(to_half_spectrum, Complex, Complex)
STEP(to_full_spectrum, Complex, Complex)
)";

/// The length of the axis that lies `back` before the last, or 1 if it is not transformed.
std::int64_t transformed_length(const FftShape& shape, std::size_t back) {
  if (back >= shape.extents.rank()) return 1;
  const std::size_t axis = shape.extents.rank() - 1 - back;
  return (shape.axes >> axis & 1) != 0 ? shape.extents[axis] : 1;
}

std::string real_steps_source(const FftShape& shape) {
  return fmt::format("{}#define LENGTH {}u\n#define ROWS {}u\n#define LAYERS {}u{}", FftStep::preamble(shape),
                     transformed_length(shape, 0), transformed_length(shape, 1), transformed_length(shape, 2),
                     real_steps);
}

/// The first of three axes as a transform of its own, if it must be one: where Bluestein's algorithm takes
/// several kernels for that axis, VkFFT lets the batches overlap.
std::optional<FftShape> separate_layers(const FftShape& shape) {
  const std::int64_t layers = transformed_length(shape, 2);
  if (!VkFftPlan::needs_bluestein(layers)) return std::nullopt;
  const std::size_t rank = shape.extents.rank();
  const std::int64_t rows = shape.extents[rank - 2];
  const std::int64_t length = shape.extents[rank - 1];
  const std::int64_t batches = shape.extents.count() / (layers * rows * length);
  if (batches == 1 || rows == 1 || length == 1) return std::nullopt;
  return FftShape{.extents = {batches, layers, rows * (shape.real ? length / 2 + 1 : length)},
                  .axes = 0b010,
                  .inverse = shape.inverse,
                  .float64 = shape.float64};
}

}  // namespace

void check(const FftShape& shape) {
  const int rank = static_cast<int>(shape.extents.rank());
  const int first = std::countr_zero(shape.axes);
  if (shape.axes == 0 || static_cast<int>(std::bit_width(shape.axes)) > rank || first < rank - 3 ||
      (shape.real && std::popcount(shape.axes) != rank - first)) {
    fail<DeviceError>("{} has axes that cannot be transformed", to_string(shape));
  }
  double count = 1;
  bool padded = false;
  for (int axis = 0; axis < rank; ++axis) {
    if (shape.extents[axis] < 1) fail<DeviceError>("{} is empty", to_string(shape));
    count *= static_cast<double>(shape.extents[axis]);
    padded = padded || (axis >= first && VkFftPlan::needs_bluestein(shape.extents[axis]));
  }
  // Indices have 32 bits, and Bluestein's algorithm pads an axis up to fourfold.
  const std::int64_t limit = std::int64_t{1} << (padded ? 29 : 31);
  if (count >= static_cast<double>(limit))
    fail<DeviceError>("{} is too large: VkFFT needs fewer than {} numbers", to_string(shape), limit);
}

class Fft::Implementation {
 public:
  Implementation(const cl::Context& context, cl::CommandQueue queue, const DeviceInfo& device, FftShape shape,
                 const std::filesystem::path& cache)
      : queue_(std::move(queue)), programs_(context, device, cache) {
    check(shape);
    const std::int64_t count = shape.extents.count();
    const std::int64_t length = shape.extents.extents().back();
    const std::int64_t rows = count / length;
    complex_bytes_ = count * (shape.float64 ? 16 : 8);

    if (shape.real && !VkFftPlan::takes_real(device, shape)) {
      const cl::Program steps = programs_.build(real_steps_source(shape));
      before_.emplace(steps, shape.inverse ? "to_full_spectrum" : "to_complex", count);
      after_.emplace(steps, shape.inverse ? "to_real" : "to_half_spectrum",
                     shape.inverse ? count : rows * (length / 2 + 1));
      full_spectrum_.emplace(cl::Buffer(context, CL_MEM_READ_WRITE, complex_bytes_));
      shape.real = false;
    } else if (shape.real && shape.inverse && !shape.hermitian) {
      // VkFFT would mix what is not Hermitian in the first and the Nyquist column into its result.
      before_.emplace(programs_.build(real_steps_source(shape)), "make_hermitian", rows * (2 - length % 2));
    }
    if (const std::optional<FftShape> layers = separate_layers(shape)) {
      (shape.real && shape.inverse ? layers_first_ : layers_last_)
          .emplace(context, device, *layers, programs_);
      shape.axes &= ~(1U << (shape.extents.rank() - 3));
    }
    if (transformed_length(shape, 0) * transformed_length(shape, 1) * transformed_length(shape, 2) > 1)
      plan_.emplace(context, device, shape, programs_);
  }

  Implementation(const Implementation&) = delete;
  /// A program must not be released while it runs: its twin could then be built, which PoCL cannot bear.
  ~Implementation() { clFinish(queue_()); }

  void enqueue(const cl::Buffer& from, const cl::Buffer& to) {
    if (full_spectrum_) {
      const cl::Buffer& full = **full_spectrum_;
      before_->enqueue(queue_, from, full);
      transform(full, full);
      after_->enqueue(queue_, full, to);
    } else {
      if (before_) before_->enqueue(queue_, from, from);
      transform(from, to);
    }
  }

 private:
  void transform(const cl::Buffer& from, const cl::Buffer& to) {
    if (layers_first_) layers_first_->enqueue(queue_, from, from);
    if (plan_) {
      plan_->enqueue(queue_, from, to);
    } else if (from() != to()) {
      queue_.enqueueCopyBuffer(from, to, 0, 0, complex_bytes_);
    }
    if (layers_last_) layers_last_->enqueue(queue_, to, to);
  }

  cl::CommandQueue queue_;
  std::size_t complex_bytes_ = 0;
  FftPrograms programs_;
  std::optional<Tracked<cl::Buffer>> full_spectrum_;  ///< For a real transform that runs as a complex one.
  std::optional<FftStep> before_;
  std::optional<VkFftPlan> layers_first_;
  std::optional<VkFftPlan> plan_;
  std::optional<VkFftPlan> layers_last_;
  std::optional<FftStep> after_;
};

Fft::Fft(const cl::Context& context, const cl::CommandQueue& queue, const DeviceInfo& device,
         const FftShape& shape, const std::filesystem::path& cache)
    : implementation_(std::make_unique<Implementation>(context, queue, device, shape, cache)) {}
Fft::Fft(Fft&&) noexcept = default;
Fft& Fft::operator=(Fft&&) noexcept = default;
Fft::~Fft() = default;

void Fft::enqueue(const cl::Buffer& from, const cl::Buffer& to) { implementation_->enqueue(from, to); }

}  // namespace pinion::runtime
