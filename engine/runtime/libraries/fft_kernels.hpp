#pragma once

#include <string>
#include <vector>

#include "fft.hpp"

namespace pinion::runtime {

/// Builds the programs of one transform, and keeps them.
class FftPrograms {
 public:
  FftPrograms(cl::Context context, DeviceInfo device, std::filesystem::path cache)
      : context_(std::move(context)), device_(std::move(device)), cache_(std::move(cache)) {}

  cl::Program build(const std::string& source);

 private:
  cl::Context context_;
  DeviceInfo device_;
  std::filesystem::path cache_;
  std::vector<std::shared_ptr<const Tracked<cl::Program>>> programs_;
};

/// A kernel of our own beside VkFFT's, with a work-item for each of `count` places.
class FftStep {
 public:
  /// Defines `Real`, `Complex`, and `STEP(name, From, To)`: the kernel that calls `name_at(from, to, place)`.
  static std::string preamble(const FftShape& shape);

  FftStep(const cl::Program& program, const char* name, std::int64_t count);
  void enqueue(const cl::CommandQueue& queue, const cl::Buffer& from, const cl::Buffer& to);

 private:
  Tracked<cl::Kernel> kernel_;
  cl_uint count_;
};

}  // namespace pinion::runtime
