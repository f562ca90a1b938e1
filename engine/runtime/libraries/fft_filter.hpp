#pragma once

#include "fft.hpp"

namespace pinion::runtime {

struct FilterShape {
  FftShape transform;  ///< The forward one, over the last axes.
  /// The spectrum's extents, or only those transformed. For a real transform the rows may be longer.
  Shape factor;
  bool real_factor = false;

  std::int64_t pitch() const { return factor.extents().back(); }
  std::int64_t rows() const { return transform.extents.count() / transform.extents.extents().back(); }
  /// Whether several planes have one factor.
  bool shares_factor() const { return factor.count() < rows() * pitch(); }
  std::size_t spectrum_bytes(std::int64_t width) const {
    return rows() * width * (transform.float64 ? 16 : 8);
  }
};

/// A transform, a product and the scaled inverse. Its arguments are as those of `Fft`.
class FftFilter {
 public:
  FftFilter(const cl::Context& context, const cl::CommandQueue& queue, const DeviceInfo& device,
            const FilterShape& shape, const std::filesystem::path& cache);
  ~FftFilter();

  /// Only queues work, and writes only `to`, which may be `from`. A real signal needs a Hermitian factor.
  void enqueue(const cl::Buffer& from, const cl::Buffer& factor, const cl::Buffer& to);
  /// Whether the product needs no kernel of its own. That follows from the shape and the device.
  bool is_fused() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinion::runtime
