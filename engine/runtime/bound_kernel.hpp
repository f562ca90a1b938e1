#pragma once

#include <utility>
#include <vector>

#include "programs.hpp"

namespace pinion::runtime {

/// A printed kernel at one launch site. It sets only the buffers that have changed since its last launch.
class BoundKernel {
 public:
  /// The record must outlive it.
  BoundKernel(const kernels::Record& record, const BuiltProgram& built)
      : record_(&record),
        kernel_(cl::Kernel(**built.program, built.info.kernel_name.c_str())),
        arguments_(record.kernel.inputs.size() + record.kernel.outputs.size()) {}

  /// `buffer(k)` gives argument `k`. Only a stencil takes `steps` and `flag`.
  template <class Buffers>
  void enqueue(const cl::CommandQueue& queue, Buffers buffer, cl_int steps, bool flag, cl::Event* done) {
    const auto& [kernel, geometry, source] = *record_;
    for (cl_uint k = 0; k < arguments_.size(); ++k) {
      const cl::Buffer& argument = buffer(k);
      if (std::exchange(arguments_[k], argument()) != argument()) kernel_->setArg(k, argument);
    }
    if (kernel.schedule.is_stencil()) {
      kernel_->setArg(arguments_.size(), steps);
      kernel_->setArg(arguments_.size() + 1, cl_int{flag});
    }
    for (std::size_t k = 0; k < kernel.outputs.size() && clears_outputs(); ++k)
      enqueue_zeros(queue, buffer(kernel.inputs.size() + k), kernel.outputs[k]);
    queue.enqueueNDRangeKernel(*kernel_, cl::NullRange, cl::NDRange(geometry.groups * geometry.group_size),
                               cl::NDRange(geometry.group_size), nullptr, done);
  }

  bool clears_outputs() const { return record_->kernel.schedule.scheme == kernels::Scheme::Scatter; }

 private:
  const kernels::Record* record_;
  Tracked<cl::Kernel> kernel_;
  std::vector<cl_mem> arguments_;
};

}  // namespace pinion::runtime
