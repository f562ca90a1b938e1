#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "opencl.hpp"
#include "pinion/field_type.hpp"

namespace pinion::runtime {

struct FftShape {
  Shape extents;           ///< Dense and row-major. For a real transform, those of the real side.
  std::uint32_t axes = 0;  ///< Bit k is set if axis k is transformed. Only the last three can be.
  bool inverse = false;    ///< e^(+2 pi i kp/n). Nothing is ever scaled.
  bool real = false;       ///< To or from a half spectrum, of last axis n/2+1. `axes` must be the last ones.
  bool float64 = false;
  bool hermitian = false;  ///< A real inverse may trust its spectrum to be that of a real field.
};

/// Throws a DeviceError if there can be no such transform.
void check(const FftShape& shape);

/// A Fourier transform of one shape on one in-order queue. The context must be the device's `shared_context`.
class Fft {
 public:
  /// An empty `cache` means none.
  Fft(const cl::Context& context, const cl::CommandQueue& queue, const DeviceInfo& device,
      const FftShape& shape, const std::filesystem::path& cache);
  Fft(Fft&&) noexcept;
  Fft& operator=(Fft&&) noexcept;
  ~Fft();

  /// Only queues work. Complex numbers are interleaved, and the buffers may be larger than needed. A complex
  /// transform may have one buffer as both. Otherwise `from` is left alone, except by a real inverse, which
  /// gives NumPy's result for a spectrum that is not Hermitian.
  void enqueue(const cl::Buffer& from, const cl::Buffer& to);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace pinion::runtime
