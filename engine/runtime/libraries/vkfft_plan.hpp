#pragma once

#include <memory>
#include <string>

#include "fft.hpp"
#include "fft_filter.hpp"
#include "fft_kernels.hpp"

namespace pinion::runtime {

std::string to_string(const FftShape& shape);

/// The part of a transform that VkFFT does.
class VkFftPlan {
 public:
  static bool needs_bluestein(std::int64_t length);
  /// Whether VkFFT is right for this real transform. It is for every complex one.
  static bool takes_real(const DeviceInfo& device, const FftShape& shape);

  /// At least one transformed axis must be longer than 1.
  VkFftPlan(const cl::Context& context, const DeviceInfo& device, const FftShape& shape,
            FftPrograms& programs);
  /// A whole filter, which multiplies between the two transforms of the first axis, in one kernel. Null if
  /// VkFFT cannot do that.
  static std::unique_ptr<VkFftPlan> for_filter(const cl::Context& context, const DeviceInfo& device,
                                               const FilterShape& shape, FftPrograms& programs);
  ~VkFftPlan();

  /// As `Fft::enqueue`, but a real inverse needs a Hermitian spectrum.
  void enqueue(const cl::CommandQueue& queue, const cl::Buffer& from, const cl::Buffer& to);
  /// As `FftFilter::enqueue`.
  void enqueue(const cl::CommandQueue& queue, const cl::Buffer& from, const cl::Buffer& factor,
               const cl::Buffer& to);

 private:
  struct State;
  explicit VkFftPlan(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace pinion::runtime
