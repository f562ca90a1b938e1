#include "calls.hpp"

#include <fmt/format.h>

namespace pinion::runtime {
namespace {

FftShape fft_shape(const ir::Node& node, const ir::Node& operand) {
  const ir::Node& whole = node.call->inverse ? node : operand;
  return {whole.type.grid, node.call->axes, node.call->inverse, whole.type.tensor.rank() == 0,
          node.type.element == Element::Float64};
}

GemmShape gemm_shape(const ir::Node& node, const Shape& a, const Shape& b) {
  const Shape& c = node.type.grid;
  return {c.rank() == 3 ? c[0] : 1,
          a[a.rank() - 2],
          a[a.rank() - 1],
          b[b.rank() - 1],
          a.rank() < c.rank(),
          b.rank() < c.rank(),
          node.type.element == Element::Float64};
}

}  // namespace

Calls::Calls(const std::shared_ptr<const Tracked<cl::Context>>& context, const cl::CommandQueue& queue,
             const DeviceInfo& device, const BuildSettings& settings, const plan::Plan& plan,
             ir::Dataflow& graph)
    : queue_(queue) {
  for (const ir::NodeId id : plan.calls()) {
    ir::Node& node = graph.nodes[id];
    const ir::Call& call = *node.call;
    const auto operand = [&](std::size_t k) -> const ir::Node& { return graph[call.operands[k]]; };
    std::string key = fmt::format("{} {} {}", call.axes, call.inverse, to_string(node.type));
    for (const ir::NodeId input : call.operands) key += to_string(graph[input].type);
    if (call.is_filter()) {
      const FieldType& factor = operand(1).type;
      const FilterShape shape{fft_shape(node, operand(0)), factor.grid, factor.tensor.rank() == 0};
      routines_[id] =
          &filters_.try_emplace(key, **context, queue, device, shape, cache_directory_of(settings))
               .first->second;
    } else if (call.routine == ir::Routine::Fft) {
      routines_[id] = &transforms_
                           .try_emplace(key, **context, queue, device, fft_shape(node, operand(0)),
                                        cache_directory_of(settings))
                           .first->second;
    } else if (call.routine == ir::Routine::Gemm) {
      routines_[id] =
          &products_
               .try_emplace(key, context, queue, gemm_shape(node, operand(0).type.grid, operand(1).type.grid))
               .first->second;
    } else {
      routines_[id] =
          &user_kernels_.try_emplace(id, **context, device, settings, node, plan::call_registers(graph, id))
               .first->second;
    }
  }
}

void Calls::enqueue(ir::NodeId call, const std::vector<cl::Buffer>& arguments) {
  const auto& routine = routines_.at(call);
  if (Fft* const* fft = std::get_if<Fft*>(&routine)) return (*fft)->enqueue(arguments[0], arguments[1]);
  if (FftFilter* const* filter = std::get_if<FftFilter*>(&routine))
    return (*filter)->enqueue(arguments[0], arguments[1], arguments[2]);
  if (Gemm* const* gemm = std::get_if<Gemm*>(&routine))
    return (*gemm)->enqueue(arguments[0], arguments[1], arguments[2]);
  std::get<UserKernel*>(routine)->enqueue(queue_, arguments);
}

std::string Calls::list_variants() const {
  std::string text;
  for (const auto& [id, kernel] : user_kernels_) text += kernel.list_variants();
  return text;
}

}  // namespace pinion::runtime
