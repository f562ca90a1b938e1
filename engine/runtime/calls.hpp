#pragma once

#include <map>
#include <variant>

#include "libraries/fft.hpp"
#include "libraries/fft_filter.hpp"
#include "libraries/gemm.hpp"
#include "user_kernel.hpp"

namespace pinion::runtime {

/// The library routines and users' kernels that a plan launches.
class Calls {
 public:
  Calls(const std::shared_ptr<const Tracked<cl::Context>>& context, const cl::CommandQueue& queue,
        const DeviceInfo& device, const BuildSettings& settings, const plan::Plan& plan, ir::Dataflow& graph);

  void enqueue(ir::NodeId call, const std::vector<cl::Buffer>& arguments);
  std::string list_variants() const;

 private:
  const cl::CommandQueue& queue_;
  // Calls of one shape share a library's plan and its temporaries.
  std::map<std::string, Fft> transforms_;
  std::map<std::string, FftFilter> filters_;
  std::map<std::string, Gemm> products_;
  std::map<ir::NodeId, UserKernel> user_kernels_;
  std::map<ir::NodeId, std::variant<Fft*, FftFilter*, Gemm*, UserKernel*>> routines_;
};

}  // namespace pinion::runtime
