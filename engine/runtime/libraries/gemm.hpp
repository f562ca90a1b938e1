#pragma once

#include <cstdint>
#include <memory>

#include "opencl.hpp"

namespace pinion::runtime {

/// c[batch] = a[batch] * b[batch], all dense and row-major.
struct GemmShape {
  std::int64_t batches, rows, inner, columns;
  bool shares_a = false, shares_b = false;  ///< That operand is one matrix for all batches.
  bool float64 = false;
};

/// A matrix product of one shape on one in-order queue.
class Gemm {
 public:
  Gemm(std::shared_ptr<const Tracked<cl::Context>> context, const cl::CommandQueue& queue,
       const GemmShape& shape);
  Gemm(Gemm&&) noexcept;
  Gemm& operator=(Gemm&&) noexcept;
  ~Gemm();

  /// Only queues work, though the first call builds CLBlast's program. What `c` held does not matter.
  void enqueue(const cl::Buffer& a, const cl::Buffer& b, const cl::Buffer& c);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace pinion::runtime
