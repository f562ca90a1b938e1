#pragma once

#include <functional>
#include <memory>
#include <string>

#include "fft.hpp"

namespace pinion::runtime {

/// Builds a program, and keeps it for as long as the plan lasts.
using ProgramBuilder = std::function<cl::Program(const std::string& source)>;

std::string to_string(const FftShape& shape);

/// The part of a transform that VkFFT does.
class VkFftPlan {
 public:
  /// Whether VkFFT is right for this real transform. It is for every complex one.
  static bool takes_real(const DeviceInfo& device, const FftShape& shape);

  /// At least one transformed axis must be longer than 1.
  VkFftPlan(const cl::Context& context, const DeviceInfo& device, const FftShape& shape,
            const ProgramBuilder& build);
  ~VkFftPlan();

  /// As `Fft::enqueue`, but a real inverse needs a Hermitian spectrum.
  void enqueue(const cl::CommandQueue& queue, const cl::Buffer& from, const cl::Buffer& to);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pinion::runtime
