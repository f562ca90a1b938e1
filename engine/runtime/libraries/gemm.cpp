#include "gemm.hpp"

#include <clblast.h>

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "ir/fail.hpp"

namespace pinion::runtime {
namespace {

using SharedContext = std::shared_ptr<const Tracked<cl::Context>>;
using Parameters = std::unordered_map<std::string, std::size_t>;

constexpr auto row_major = clblast::Layout::kRowMajor;
constexpr auto as_is = clblast::Transpose::kNo;

/// CLBlast's cache is one for the process. It is not thread-safe, and holds contexts until it is cleared.
struct Library {
  std::mutex mutex;
  std::size_t users = 0;
  std::set<SharedContext> contexts;
};

/// Never destroyed, as a user's global machine may outlive it.
Library& library() {
  static auto* const instance = new Library;
  return *instance;
}

class LibraryUse {
 public:
  explicit LibraryUse(SharedContext context) {
    const std::scoped_lock lock(library().mutex);
    library().contexts.insert(std::move(context));
    ++library().users;
  }
  LibraryUse(const LibraryUse&) = delete;
  ~LibraryUse() {
    const std::scoped_lock lock(library().mutex);
    if (--library().users > 0) return;
    clblast::ClearCache();
    library().contexts.clear();
  }
};

std::string to_string(const GemmShape& shape) {
  return fmt::format("{} float{} products of {{{}, {}}} and {{{}, {}}}", shape.batches,
                     shape.float64 ? 64 : 32, shape.rows, shape.inner, shape.inner, shape.columns);
}

/// CLBlast indexes with `int`.
void require_indexable(const GemmShape& shape, double numbers) {
  constexpr int limit = std::numeric_limits<int>::max();
  if (numbers > limit)
    fail<DeviceError>("{} are too large: CLBlast can index only {} numbers", to_string(shape), limit);
}

/// Where CLBlast's own parameters were measured to be slow. They hold for the whole process.
std::map<std::string, Parameters> tuned_parameters(const cl::Device& device, bool float64) {
  // clang-format off
  if ((device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0) {
    // One work-item a group, with a block of the result in half of the vector registers.
    const std::size_t floats = std::clamp(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(), 4U, 16U);
    const std::size_t lanes = float64 ? floats / 2 : floats;
    const std::size_t height = floats == 16 ? 8 : 4;
    return {{"GemmRoutine", {{"XGEMM_MIN_INDIRECT_SIZE", 48}}},
            {"Xgemm", {{"GEMMK", 0}, {"KREG", 1}, {"KWG", 8}, {"KWI", 1}, {"SA", 0}, {"SB", 0},
                       {"MWG", 2 * lanes}, {"MDIMA", 1}, {"MDIMC", 1}, {"VWM", lanes}, {"STRM", 0},
                       {"NWG", height}, {"NDIMB", 1}, {"NDIMC", 1}, {"VWN", height}, {"STRN", 0}}}};
  }
  if (!float64 && device.getInfo<CL_DEVICE_NAME>().starts_with("NVIDIA H")) {
    return {{"GemmRoutine", {{"XGEMM_MIN_INDIRECT_SIZE", 896}}},
            {"Xgemm", {{"GEMMK", 0}, {"KREG", 1}, {"KWG", 32}, {"KWI", 8}, {"SA", 1}, {"SB", 1},
                       {"MWG", 128}, {"MDIMA", 16}, {"MDIMC", 16}, {"VWM", 4}, {"STRM", 1},
                       {"NWG", 64}, {"NDIMB", 16}, {"NDIMC", 8}, {"VWN", 4}, {"STRN", 1}}}};
  }
  // clang-format on
  return {};
}

}  // namespace

class Gemm::Implementation {
 public:
  Implementation(SharedContext context, cl::CommandQueue queue, const GemmShape& shape)
      : use_(std::move(context)), queue_(std::move(queue)), shape_(shape) {
    if (std::min({shape.batches, shape.rows, shape.inner, shape.columns}) < 1)
      fail<DeviceError>("{} are empty", to_string(shape));
    const double batches = shape.batches;
    require_indexable(shape, (shape.shares_a ? 1 : batches) * shape.rows * shape.inner);
    require_indexable(shape, (shape.shares_b ? 1 : batches) * shape.inner * shape.columns);
    require_indexable(shape, batches * shape.rows * shape.columns);
    // With one right operand, the left ones are a single tall matrix.
    if (shape.shares_b && !shape.shares_a) shape_.rows *= std::exchange(shape_.batches, 1);

    const std::scoped_lock lock(library().mutex);
    shape.float64 ? prepare<double>() : prepare<float>();
  }

  Implementation(const Implementation&) = delete;
  /// A program must not be released while it runs: its twin could then be built, which PoCL cannot bear.
  ~Implementation() { clFinish(queue_()); }

  void enqueue(cl_mem a, cl_mem b, cl_mem c) {
    const std::scoped_lock lock(library().mutex);
    shape_.float64 ? multiply<double>(a, b, c) : multiply<float>(a, b, c);
  }

 private:
  void check(clblast::StatusCode status, const char* routine) const {
    if (status != clblast::StatusCode::kSuccess) {
      fail<DeviceError>("{} failed with CLBlast error {} for {}", routine, static_cast<int>(status),
                        to_string(shape_));
    }
  }

  std::size_t a_stride() const { return shape_.shares_a ? 0 : shape_.rows * shape_.inner; }
  std::size_t b_stride() const { return shape_.shares_b ? 0 : shape_.inner * shape_.columns; }
  std::size_t c_stride() const { return shape_.rows * shape_.columns; }

  template <class Real>
  void prepare() {
    const cl::Device device = queue_.getInfo<CL_QUEUE_DEVICE>();
    const auto precision = shape_.float64 ? clblast::Precision::kDouble : clblast::Precision::kSingle;
    for (const auto& [kernel, parameters] : tuned_parameters(device, shape_.float64))
      check(clblast::OverrideParameters(device(), kernel, precision, parameters), "OverrideParameters");
    Parameters routine;
    check(clblast::RetrieveParameters(device(), "GemmRoutine", precision, routine), "RetrieveParameters");
    // From this size on CLBlast repacks its operands. Its batched routine would then allocate in every call,
    // and misread a shared operand.
    const std::size_t side = routine.at("XGEMM_MIN_INDIRECT_SIZE");
    const bool repacks = c_stride() * shape_.inner >= side * side * side;
    in_one_launch_ = shape_.batches > 1 && !repacks;
    if (!repacks) return;

    // An operand at an offset is always copied, so the last batch needs the most room.
    const std::size_t last = shape_.batches - 1;
    std::size_t bytes = 0;
    check(
        clblast::GemmTempBufferSize<Real>(row_major, as_is, as_is, shape_.rows, shape_.columns, shape_.inner,
                                          last * a_stride(), shape_.inner, last * b_stride(), shape_.columns,
                                          last * c_stride(), shape_.columns, &queue_(), bytes),
        "GemmTempBufferSize");
    require_indexable(shape_, static_cast<double>(bytes) / sizeof(Real));
    if (bytes > 0)
      temporary_.emplace(cl::Buffer(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, bytes));
  }

  template <class Real>
  void multiply(cl_mem a, cl_mem b, cl_mem c) {
    const std::size_t batches = shape_.batches, rows = shape_.rows, inner = shape_.inner,
                      columns = shape_.columns;
    if (in_one_launch_) {
      check(clblast::GemmStridedBatched<Real>(row_major, as_is, as_is, rows, columns, inner, 1, a, 0, inner,
                                              a_stride(), b, 0, columns, b_stride(), 0, c, 0, columns,
                                              c_stride(), batches, &queue_()),
            "GemmStridedBatched");
      return;
    }
    for (std::size_t k = 0; k < batches; ++k) {
      check(clblast::Gemm<Real>(row_major, as_is, as_is, rows, columns, inner, 1, a, k * a_stride(), inner, b,
                                k * b_stride(), columns, 0, c, k * c_stride(), columns, &queue_(), nullptr,
                                temporary_ ? (**temporary_)() : nullptr),
            "Gemm");
    }
  }

  LibraryUse use_;
  cl::CommandQueue queue_;
  GemmShape shape_;
  bool in_one_launch_ = false;
  std::optional<Tracked<cl::Buffer>> temporary_;
};

Gemm::Gemm(SharedContext context, const cl::CommandQueue& queue, const GemmShape& shape)
    : implementation_(std::make_unique<Implementation>(std::move(context), queue, shape)) {}
Gemm::Gemm(Gemm&&) noexcept = default;
Gemm& Gemm::operator=(Gemm&&) noexcept = default;
Gemm::~Gemm() = default;

void Gemm::enqueue(const cl::Buffer& a, const cl::Buffer& b, const cl::Buffer& c) {
  implementation_->enqueue(a(), b(), c());
}

}  // namespace pinion::runtime
