#include "fft_kernels.hpp"

#include <fmt/format.h>

#include "programs.hpp"

namespace pinion::runtime {

cl::Program FftPrograms::build(const std::string& source) {
  programs_.push_back(build_programs(context_, device_, {{.name = "VkFFT", .source = source}},
                                     {.cache_directory = cache_.string()})[0]
                          .program);
  return **programs_.back();
}

std::string FftStep::preamble(const FftShape& shape) {
  constexpr const char* step = R"(
#define STEP(name, From, To) \
  kernel void name(global From* from, global To* to, uint count) { \
    if (get_global_id(0) < count) name##_at(from, to, get_global_id(0)); \
  }
)";
  return fmt::format("{0}typedef {1} Real;\ntypedef {1}2 Complex;{2}",
                     shape.float64 ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "",
                     shape.float64 ? "double" : "float", step);
}

FftStep::FftStep(const cl::Program& program, const char* name, std::int64_t count)
    : kernel_(cl::Kernel(program, name)), count_(count) {
  kernel_->setArg(2, count_);
}

void FftStep::enqueue(const cl::CommandQueue& queue, const cl::Buffer& from, const cl::Buffer& to) {
  constexpr std::size_t group = 64;
  kernel_->setArg(0, from);
  kernel_->setArg(1, to);
  queue.enqueueNDRangeKernel(*kernel_, cl::NullRange, (count_ + group - 1) / group * group, group);
}

}  // namespace pinion::runtime
