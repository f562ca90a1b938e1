#include "fft_filter.hpp"

#include <fmt/format.h>

#include <bit>
#include <optional>

#include "vkfft_plan.hpp"

namespace pinion::runtime {
namespace {

constexpr const char* product_step = R"(
void multiply_at(global Real* factor, global Complex* spectrum, uint at) {
  const uint place = (at / WIDTH * PITCH + at % WIDTH) % FACTORS;
  const Complex z = spectrum[at];
  Complex product = z * factor[place * PARTS];
  if (PARTS == 2) product += (Complex)(-z.y, z.x) * factor[place * PARTS + 1];
  spectrum[at] = product * ((Real)1 / POINTS);
}
STEP(multiply, Real, Complex)
)";

std::string product_source(const FilterShape& shape, std::int64_t width) {
  const std::vector<std::int64_t>& extents = shape.transform.extents.extents();
  const Shape plane = std::vector(extents.end() - std::popcount(shape.transform.axes), extents.end());
  return fmt::format(
      "{}#define WIDTH {}u\n#define PITCH {}u\n#define FACTORS {}u\n#define PARTS {}u\n#define POINTS {}u{}",
      FftStep::preamble(shape.transform), width, shape.pitch(), shape.factor.count(),
      shape.real_factor ? 1 : 2, plane.count(), product_step);
}

}  // namespace

struct FftFilter::Parts {
  cl::CommandQueue queue;
  FftPrograms programs;
  std::unique_ptr<VkFftPlan> fused;

  // Where that is null.
  std::optional<Tracked<cl::Buffer>> half_spectrum;
  std::optional<Fft> forward;
  std::optional<FftStep> product;
  std::optional<Fft> inverse;
};

FftFilter::FftFilter(const cl::Context& context, const cl::CommandQueue& queue, const DeviceInfo& device,
                     const FilterShape& shape, const std::filesystem::path& cache)
    : parts_(std::make_unique<Parts>(queue, FftPrograms(context, device, cache))) {
  FftShape transform = shape.transform;
  check(transform);
  // A CPU is bound by arithmetic, and at most sizes runs the long kernel no faster than its halves.
  if (device.type != DeviceType::Cpu)
    parts_->fused = VkFftPlan::for_filter(context, device, shape, parts_->programs);
  if (parts_->fused) return;

  const std::int64_t length = transform.extents.extents().back();
  const std::int64_t width = transform.real ? length / 2 + 1 : length;
  if (transform.real)
    parts_->half_spectrum.emplace(cl::Buffer(context, CL_MEM_READ_WRITE, shape.spectrum_bytes(width)));
  parts_->forward.emplace(context, queue, device, transform, cache);
  parts_->product.emplace(parts_->programs.build(product_source(shape, width)), "multiply",
                          shape.rows() * width);
  transform.inverse = transform.hermitian = true;
  parts_->inverse.emplace(context, queue, device, transform, cache);
}

/// As for `Fft`, no program may be released while it runs.
FftFilter::~FftFilter() { clFinish(parts_->queue()); }

void FftFilter::enqueue(const cl::Buffer& from, const cl::Buffer& factor, const cl::Buffer& to) {
  if (parts_->fused) return parts_->fused->enqueue(parts_->queue, from, factor, to);
  const cl::Buffer& spectrum = parts_->half_spectrum ? **parts_->half_spectrum : to;
  parts_->forward->enqueue(from, spectrum);
  parts_->product->enqueue(parts_->queue, factor, spectrum);
  parts_->inverse->enqueue(spectrum, to);
}

bool FftFilter::is_fused() const { return parts_->fused != nullptr; }

}  // namespace pinion::runtime
