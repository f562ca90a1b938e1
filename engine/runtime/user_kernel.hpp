#pragma once

#include <optional>
#include <string>
#include <vector>

#include "binary_cache.hpp"
#include "programs.hpp"

namespace pinion::runtime {

/// The variants of a user's OpenCL C on a device. The fastest is found at the first launch, on that launch's
/// own buffers, and remembered in the node and in the cache.
class UserKernel {
 public:
  /// `registers` are those of its arguments. Throws unless some variant can run.
  UserKernel(const cl::Context& context, const DeviceInfo& device, const BuildSettings& settings,
             ir::Node& node, std::vector<kernels::Register> registers);

  void enqueue(const cl::CommandQueue& queue, const std::vector<cl::Buffer>& arguments);
  std::string list_variants() const;

 private:
  struct Variant {
    BuiltProgram program;
    std::optional<Tracked<cl::Kernel>> kernel;
    std::string remark;
  };

  void build(std::size_t number, const cl::Context& context, const DeviceInfo& device,
             const BuildSettings& settings);
  void launch(std::size_t number, const cl::CommandQueue& queue, const std::vector<cl::Buffer>& arguments);
  void settle_on_fastest(const cl::CommandQueue& queue, const std::vector<cl::Buffer>& arguments);

  std::string description_;
  ir::Call& call_;
  std::vector<kernels::Register> registers_;
  std::vector<Variant> variants_;
  std::optional<CacheEntry> remembered_;
};

}  // namespace pinion::runtime
