#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <complex>
#include <future>
#include <limits>
#include <numbers>
#include <random>
#include <thread>
#include <vector>

#include "libraries/fft.hpp"
#include "libraries/fft_filter.hpp"
#include "libraries/gemm.hpp"
#include "pinion/opencl_objects.hpp"

namespace pinion::runtime {
namespace {

using Numbers = std::vector<double>;
using Complex = std::complex<double>;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// Exact in either precision.
Numbers random_numbers(std::size_t count, unsigned seed = 1) {
  std::mt19937 random(seed);
  Numbers numbers(count);
  for (double& number : numbers) number = static_cast<double>(random() >> 8) / (1 << 23) - 1;
  return numbers;
}

/// A queue, and buffers that end in a guard.
struct Bench {
  static constexpr std::size_t guard_count = 64;
  static constexpr double guard = 777;

  cl::Buffer upload(Numbers numbers) const {
    numbers.resize(numbers.size() + guard_count, guard);
    if (float64) return {queue, numbers.begin(), numbers.end(), false};
    std::vector<float> floats(numbers.begin(), numbers.end());
    return {queue, floats.begin(), floats.end(), false};
  }

  template <class Real>
  Numbers read(const cl::Buffer& buffer) const {
    std::vector<Real> numbers(buffer.getInfo<CL_MEM_SIZE>() / sizeof(Real));
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, numbers.size() * sizeof(Real), numbers.data());
    EXPECT_EQ(std::count(numbers.end() - guard_count, numbers.end(), guard), guard_count);
    return {numbers.begin(), numbers.end() - guard_count};
  }
  Numbers download(const cl::Buffer& buffer) const {
    return float64 ? read<double>(buffer) : read<float>(buffer);
  }

  Fft plan(const FftShape& shape, const std::filesystem::path& cache = {}) const {
    return {**context, queue, device, shape, cache};
  }

  /// As on a GPU, so that a CPU tests the fused kernels too.
  FftFilter filter(const FilterShape& shape) const {
    DeviceInfo gpu = device;
    gpu.type = DeviceType::Gpu;
    return {**context, queue, gpu, shape, {}};
  }

  bool float64 = false;
  DeviceInfo device = find_device();
  std::shared_ptr<const Tracked<cl::Context>> context = shared_context(device);
  cl::CommandQueue queue{**context, device_handle(device)};
};

std::size_t count_of_side(const FftShape& shape, bool spectrum) {
  const std::int64_t count = shape.extents.count(), length = shape.extents.extents().back();
  if (!shape.real) return 2 * count;
  return spectrum ? 2 * count / length * (length / 2 + 1) : count;
}
Numbers input_for(const FftShape& shape) { return random_numbers(count_of_side(shape, shape.inverse)); }

Numbers transformed(const Bench& bench, Fft& fft, const FftShape& shape, const Numbers& input) {
  const cl::Buffer from = bench.upload(input);
  const cl::Buffer to = bench.upload(Numbers(count_of_side(shape, !shape.inverse), nan));
  fft.enqueue(from, to);
  if (const Numbers after = bench.download(from); !(shape.real && shape.inverse)) {
    EXPECT_THAT(after, ::testing::Pointwise(::testing::NanSensitiveDoubleEq(), input));
  }
  return bench.download(to);
}

/// One number of the result, by the defining sum. A real inverse counts each mirrored column twice and keeps
/// the real part, as NumPy does.
double by_definition(const FftShape& shape, const Numbers& input, std::int64_t at) {
  const bool from_real = shape.real && !shape.inverse, to_real = shape.real && shape.inverse;
  const std::int64_t length = shape.extents.extents().back(), half = length / 2 + 1;
  Complex sum;
  for (std::int64_t term = 0; term < std::ssize(input) / (from_real ? 1 : 2); ++term) {
    double turns = 0;
    bool same_item = true;
    std::int64_t source = term, target = to_real ? at : at / 2;
    for (std::size_t axis = shape.extents.rank(); axis-- > 0;) {
      const std::int64_t n = shape.extents[axis];
      const bool last = axis + 1 == shape.extents.rank();
      const std::int64_t sources = last && to_real ? half : n, targets = last && from_real ? half : n;
      const std::int64_t p = source % sources, k = target % targets;
      turns += static_cast<double>(p * k % n) / n * (shape.axes >> axis & 1);
      same_item = same_item && (p == k || (shape.axes >> axis & 1) != 0);
      source /= sources;
      target /= targets;
    }
    if (!same_item) continue;
    const double weight = to_real && 2 * (term % half) % length != 0 ? 2 : 1;
    const Complex value = from_real ? input[term] : Complex(input[2 * term], input[2 * term + 1]);
    sum += value * std::polar(weight, (shape.inverse ? 2 : -2) * std::numbers::pi * turns);
  }
  return to_real || at % 2 == 0 ? sum.real() : sum.imag();
}

/// The relative error over every number of a small result, or over a sample of a large one.
template <class Reference>
double error_of(const Numbers& result, const Reference& reference) {
  constexpr std::size_t samples = 256;
  if (std::ranges::any_of(result, [](double number) { return std::isnan(number); })) return nan;
  std::mt19937 random(2);
  double error = 0, norm = 0;
  for (std::size_t k = 0; k < std::min(samples, result.size()); ++k) {
    const std::size_t at = result.size() <= samples ? k : random() % result.size();
    const double expected = reference(at);
    error += std::pow(result[at] - expected, 2);
    norm += std::pow(expected, 2);
  }
  return std::sqrt(error / norm);
}

struct FftCase {
  const char* name;
  FftShape shape;
};
class EachTransform : public ::testing::TestWithParam<FftCase> {};

TEST_P(EachTransform, MatchesTheDefinitionWithTheSameBitsEachTime) {
  const FftShape& shape = GetParam().shape;
  const Bench bench{shape.float64};
  Fft fft = bench.plan(shape);
  const Numbers input = input_for(shape), result = transformed(bench, fft, shape, input);
  EXPECT_LT(error_of(result, [&](std::size_t at) { return by_definition(shape, input, at); }),
            shape.float64 ? 1e-13 : 1e-6);
  EXPECT_EQ(transformed(bench, fft, shape, input), result);
  if (shape.real) return;
  const cl::Buffer both = bench.upload(input);
  fft.enqueue(both, both);
  EXPECT_EQ(bench.download(both), result);
}

INSTANTIATE_TEST_SUITE_P(
    Fft, EachTransform,
    ::testing::ValuesIn<std::vector<FftCase>>({
        {"ThreeAxesInBatches", {{2, 1, 3, 4, 5}, 0b11100}},
        {"PrimeLengthInFloat64", {.extents = {3, 17}, .axes = 0b10, .inverse = true, .float64 = true}},
        {"FirstAxisOnly", {{6, 2, 4}, 0b001}},
        {"MiddleAxisLeftOut", {.extents = {4, 3, 5}, .axes = 0b101, .inverse = true}},
        {"AxesOfLengthOne", {{1, 8, 1}, 0b111}},
        {"NothingToTransform", {{5, 1}, 0b10}},
        {"LongerThanLocalMemory", {{20000}, 0b1}},
        {"LongPrimeFirstAxisInBatches", {{2, 1031, 2, 3}, 0b1110}},
        {"RealInverseLongPrimeFirstAxisInBatches",
         {.extents = {2, 1031, 3, 4}, .axes = 0b1110, .inverse = true, .real = true}},
        {"RealOdd", {.extents = {2, 4, 9}, .axes = 0b110, .real = true}},
        {"RealInverseEven", {.extents = {2, 3, 4, 6}, .axes = 0b1110, .inverse = true, .real = true}},
        {"RealInverseOdd", {.extents = {4, 7}, .axes = 0b10, .inverse = true, .real = true, .float64 = true}},
        {"RealInverseLongEven", {.extents = {2, 20000}, .axes = 0b10, .inverse = true, .real = true}},
        {"RealLongOdd", {.extents = {2, 15625}, .axes = 0b10, .real = true}},
        {"RealInverseLongOdd", {.extents = {3, 3125}, .axes = 0b11, .inverse = true, .real = true}},
        {"RealRowsOfOne", {.extents = {8, 1}, .axes = 0b11, .real = true}},
    }),
    [](const auto& test) { return test.param.name; });

TEST(Fft, KeepsANanWithinItsBatchItem) {
  const Bench bench;
  for (const bool inverse : {false, true}) {
    const FftShape shape{.extents = {4, 8}, .axes = 0b10, .inverse = inverse, .real = true};
    Fft fft = bench.plan(shape);
    Numbers input = input_for(shape);
    const Numbers clean = transformed(bench, fft, shape, input);
    input[2] = nan;
    const Numbers spoilt = transformed(bench, fft, shape, input);
    EXPECT_TRUE(std::isnan(spoilt[0]));
    EXPECT_TRUE(std::equal(clean.begin() + clean.size() / 4, clean.end(), spoilt.begin() + clean.size() / 4));
  }
}

TEST(Fft, GivesTheSameBitsFromTheCache) {
  const Bench bench;
  const FftShape shape{{3, 16}, 0b10};
  const auto cache = std::filesystem::path(::testing::TempDir()) / std::to_string(std::random_device()());
  const auto run = [&] {
    Fft fft = bench.plan(shape, cache);
    return transformed(bench, fft, shape, input_for(shape));
  };
  const Numbers built = run();
  EXPECT_EQ(run(), built);
  EXPECT_GT(std::filesystem::remove_all(cache), 1);
}

/// A filter with a known result at any size: plane number i becomes (i + 1)(x / 2 + x shifted along each
/// axis). The real part of its factor takes the mean of both directions of the shift.
struct Echo {
  /// Calls `visit(stride, stored, length, shift)` for each transformed axis, in rows of `width`, and gives a
  /// plane's size.
  template <class Visit>
  std::int64_t for_each_axis(std::int64_t width, const Visit& visit) const {
    const Shape& extents = shape.transform.extents;
    std::int64_t stride = 1;
    for (int back = 0; back < std::popcount(shape.transform.axes); ++back) {
      const std::int64_t length = extents[extents.rank() - 1 - back], stored = back == 0 ? width : length;
      visit(stride, stored, length, 2 * back + 1);
      stride *= stored;
    }
    return stride;
  }

  Numbers factor() const {
    Numbers numbers;
    for (std::int64_t at = 0; at < shape.factor.count(); ++at) {
      double turns = 0;
      const std::int64_t plane =
          at / for_each_axis(shape.pitch(), [&](auto stride, auto stored, auto length, int shift) {
            turns += static_cast<double>(at / stride % stored * shift % length) / length;
          });
      const Complex value = (0.5 + std::polar(1.0, -2 * std::numbers::pi * turns)) * (plane + 1.0);
      numbers.push_back(value.real());
      if (!shape.real_factor) numbers.push_back(value.imag());
    }
    return numbers;
  }

  double result(const Numbers& input, std::int64_t number) const {
    const std::int64_t parts = shape.transform.real ? 1 : 2, at = number / parts;
    std::int64_t before = 0, after = 0;
    const std::int64_t plane =
        at / for_each_axis(shape.transform.extents.extents().back(),
                           [&](auto stride, auto, auto length, int shift) {
                             const std::int64_t p = at / stride % length;
                             before += ((p + shift * (length - 1)) % length - p) * stride * parts;
                             after += ((p + shift) % length - p) * stride * parts;
                           });
    const double echo = (input[number + before] + input[number + (shape.real_factor ? after : before)]) / 2;
    return (input[number] / 2 + echo) * (shape.shares_factor() ? 1 : plane + 1.0);
  }

  FilterShape shape;
};

/// Says whether the filter was fused.
bool check_filter(const FilterShape& shape) {
  const FftShape& transform = shape.transform;
  SCOPED_TRACE(to_string(transform.extents) + (transform.real ? " real" : " complex") + " by " +
               to_string(shape.factor) + (shape.real_factor ? " real" : " complex") +
               (transform.float64 ? " in float64" : ""));
  const Bench bench{transform.float64};
  const Echo echo{shape};
  FftFilter filter = bench.filter(shape);
  const Numbers input = input_for(transform);
  const cl::Buffer from = bench.upload(input), factor = bench.upload(echo.factor());
  const cl::Buffer to = bench.upload(Numbers(input.size(), nan));
  filter.enqueue(from, factor, to);
  const Numbers result = bench.download(to);
  double error = 0, norm = 0;
  for (std::int64_t at = 0; at < std::ssize(result); ++at) {
    error += std::pow(result[at] - echo.result(input, at), 2);
    norm += std::pow(result[at], 2);
  }
  EXPECT_LT(std::sqrt(error / norm), transform.float64 ? 1e-13 : 1e-6);
  EXPECT_TRUE(bench.download(from) == input);
  filter.enqueue(from, factor, from);
  EXPECT_TRUE(bench.download(from) == result);
  return filter.is_fused();
}

TEST(FftFilter, IsFusedWhereEachAxisFitsOneKernel) {
  EXPECT_TRUE(check_filter({{.extents = {2, 24, 130}, .axes = 0b110, .real = true}, {24, 72}, true}));
  EXPECT_TRUE(
      check_filter({{.extents = {2, 7, 15}, .axes = 0b110, .real = true, .float64 = true}, {2, 7, 8}}));
  EXPECT_TRUE(check_filter({{{4, 9, 10}, 0b111}, {4, 9, 10}}));
}

TEST(FftFilter, TakesAnyOtherShape) {
  EXPECT_FALSE(check_filter({{.extents = {2, 17, 6}, .axes = 0b110, .real = true}, {17, 8}}));
  EXPECT_FALSE(check_filter({{{3, 12}, 0b10}, {3, 12}, true}));
  EXPECT_FALSE(check_filter({{.extents = {16384, 2}, .axes = 0b11, .real = true}, {16384, 2}, true}));
}

/// Some GPUs fuse these with more local memory than they declare.
TEST(FftFilter, IsRightForLongAxes) {
  check_filter({{.extents = {2048, 70}, .axes = 0b11, .real = true}, {2048, 40}});
  check_filter({{.extents = {3000, 12}, .axes = 0b11, .float64 = true}, {3000, 12}, true});
}

TEST(FftFilter, KeepsANanWithinItsPlane) {
  const Bench bench;
  const FilterShape shape{{.extents = {3, 5, 8}, .axes = 0b110, .real = true}, {5, 5}, true};
  FftFilter filter = bench.filter(shape);
  Numbers input = input_for(shape.transform);
  input[40] = input[79] = nan;
  const cl::Buffer both = bench.upload(input);
  filter.enqueue(both, bench.upload(Echo{shape}.factor()), both);
  EXPECT_EQ(std::ranges::count_if(bench.download(both), [](double x) { return std::isnan(x); }), 40);
}

/// `--gtest_shuffle` draws others.
TEST(FftFilter, IsRightForRandomShapes) {
  const Bench keeps_the_context;
  std::mt19937 random(GTEST_FLAG_GET(shuffle) ? ::testing::UnitTest::GetInstance()->random_seed() : 1);
  const auto below = [&](std::int64_t end) { return static_cast<std::int64_t>(random() % end); };
  for (int round = 0; round < 4; ++round) {
    std::vector<std::int64_t> extents{1 + below(3)};
    const int rank = below(8) == 0 ? 1 : 2 + static_cast<int>(below(2));
    for (std::int64_t room = 1 << 18; std::ssize(extents) <= rank; room /= extents.back()) {
      std::int64_t length = 1;
      const std::int64_t most = std::min(room, std::int64_t{4} << below(12));
      const std::vector<int> radices =
          below(3) == 0 ? std::vector{2} : std::vector{2, 2, 2, 2, 3, 3, 3, 5, 5, 7, 7, 11, 13, 17};
      for (int k = 0; k < 13; ++k) {
        const int radix = radices[below(std::ssize(radices))];
        if (length * radix <= most) length *= radix;
      }
      extents.push_back(length);
    }
    const FftShape transform{extents, (2U << rank) - 2, false, below(3) != 0, below(4) == 0};
    if (transform.real) extents.back() = extents.back() / 2 + 1 + below(2) * below(8);
    if (below(2) == 0) extents.erase(extents.begin());
    check_filter({transform, extents, below(2) == 0});
  }
}

Numbers checked_product(const Bench& bench, const GemmShape& shape) {
  const auto [batches, rows, inner, columns, shares_a, shares_b, float64] = shape;
  const Numbers a = random_numbers((shares_a ? 1 : batches) * rows * inner, 3);
  const Numbers b = random_numbers((shares_b ? 1 : batches) * inner * columns, 4);
  const cl::Buffer on_a = bench.upload(a), on_b = bench.upload(b);
  const cl::Buffer c = bench.upload(Numbers(batches * rows * columns, nan));
  Gemm gemm(bench.context, bench.queue, shape);
  gemm.enqueue(on_a, on_b, c);
  Numbers result = bench.download(c);
  const auto dot = [&](std::int64_t at) {
    const std::int64_t batch = at / (rows * columns), row = at / columns % rows;
    double sum = 0;
    for (std::int64_t k = 0; k < inner; ++k) {
      sum += a[((shares_a ? 0 : batch) * rows + row) * inner + k] *
             b[((shares_b ? 0 : batch) * inner + k) * columns + at % columns];
    }
    return sum;
  };
  EXPECT_LT(error_of(result, dot), float64 ? 1e-14 : 2e-6) << batches << " of " << rows << " rows";
  return result;
}

TEST(Gemm, MatchesTheDefinition) {
  const Bench bench;
  const Gemm keeps_the_programs(bench.context, bench.queue, {1, 1, 1, 1});
  // The last two are large enough to be repacked on any tuned device.
  for (const GemmShape& shape : std::vector<GemmShape>{{1, 1, 1, 1},
                                                       {1, 37, 5, 19},
                                                       {3, 5, 7, 9},
                                                       {3, 5, 7, 9, true, false},
                                                       {3, 5, 7, 9, false, true},
                                                       {3, 5, 7, 9, true, true},
                                                       {2, 901, 903, 905},
                                                       {2, 896, 896, 896, true, false}}) {
    checked_product(bench, shape);
  }
  checked_product(Bench{true},
                  {.batches = 2, .rows = 65, .inner = 67, .columns = 69, .shares_b = true, .float64 = true});
}

TEST(Libraries, RefuseWhatTheyCannotIndex) {
  const Bench bench;
  const auto too_large = ThrowsMessage<DeviceError>(HasSubstr("too large"));
  EXPECT_THAT(([&] { bench.plan({{65536, 65536}, 0b11}); }), too_large);
  EXPECT_THAT(([&] { Gemm(bench.context, bench.queue, {4, 32768, 2, 16384}); }), too_large);
  EXPECT_THROW(bench.plan({.extents = {4, 4}, .axes = 0b01, .real = true}), DeviceError);
}

Numbers use_both_libraries() {
  const Bench bench;
  const FftShape shape{.extents = {4, 8}, .axes = 0b10, .inverse = true, .real = true};
  Fft fft = bench.plan(shape);
  Numbers results = transformed(bench, fft, shape, input_for(shape));
  std::ranges::copy(checked_product(bench, {1, 64, 64, 64}), std::back_inserter(results));
  return results;
}

TEST(Libraries, GiveEightThreadsTheSerialResultAndLeakNothing) {
  const auto context = shared_context(find_device());
  const auto references = [&] { return (*context)->getInfo<CL_CONTEXT_REFERENCE_COUNT>(); };
  const cl_uint before = references();
  const Numbers serial = use_both_libraries();
  std::vector<std::future<Numbers>> threads(8);
  for (auto& thread : threads) thread = std::async(std::launch::async, use_both_libraries);
  for (auto& thread : threads) EXPECT_EQ(thread.get(), serial);

  report_live_objects([](const LiveObject& object) { EXPECT_EQ(object.type_name, "cl_context"); });
  // A driver's own threads may let go a little later.
  for (int wait = 0; wait < 500 && references() > before; ++wait)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_LE(references(), before);
}

}  // namespace
}  // namespace pinion::runtime
