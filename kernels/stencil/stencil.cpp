#include "stencil/stencil.hpp"

#include <algorithm>
#include <utility>

#include "stencil/interior.hpp"

namespace pinion::kernels {
namespace {

using ir::Op;

/// In additions.
constexpr int most_cheap_cost = 2;

}  // namespace

Stencil::Stencil(const Kernel& stencil_kernel) : kernel(stencil_kernel), interior(std::in_place) {
  find_dependences();
  find_phases();
  for (std::size_t axis = 0; axis < stencil_axes; ++axis) {
    reach[axis] = find_reach(axis, true);
    reach_on_chip[axis] = find_reach(axis, axis == 0);
    const std::optional<ir::Range> stretch = interior_of(kernel, axis);
    if (!stretch) interior.reset();
    if (stretch && interior) interior->push_back(*stretch);
  }
}

bool Stencil::is_cheap(ir::Value value) const {
  return !ir::is_number(kernel.body[value].type) || is_uniform(value) || kernel.body[value].op == Op::Load ||
         cost_from_memory_[value] <= most_cheap_cost;
}

std::optional<Plane> Stencil::find_plane(const ir::Instruction& instruction) const {
  const auto& [op, type, args, data] = instruction;
  if (op == Op::Carried && !kernel.stores[data[0]].uniform) {
    const Store& store = kernel.stores[data[0]];
    const std::int64_t pitch = kernel.outputs[store.output].pitch();
    return Plane{store.source.value(), kernel.plane_offset(store), {kernel.domain[1] * pitch, pitch}};
  }
  if (op != Op::Load || args.empty() || kernel.inputs[data[0]].interleaved > 1 ||
      !ir::is_axis(kernel.body[args.back()], 2))
    return std::nullopt;
  const std::vector<std::int64_t> strides = kernel.inputs[data[0]].strides();
  Plane plane{static_cast<std::uint32_t>(data[0])};
  for (std::size_t k = 0; k + 1 < args.size(); ++k) {
    const ir::Instruction& index = kernel.body[args[k]];
    if (const auto constant = ir::constant_index_of(index)) {
      plane.offset += *constant * strides[k];
    } else if (index.op == Op::Axis && index.data[0] < 2) {
      plane.strides[index.data[0]] += strides[k];
    } else {
      return std::nullopt;
    }
  }
  return plane;
}

void Stencil::find_dependences() {
  for (const ir::Instruction& instruction : kernel.body.code) {
    const auto& [op, type, args, data] = instruction;
    Variation variation{};
    if (op == Op::Axis) variation[data[0]] = uses_position = true;
    if (op == Op::Carried) variation.fill(!kernel.stores[data[0]].uniform);
    bool steady = op != Op::Carried;
    int cost = op == Op::Carried || op == Op::Neighbour ? most_cheap_cost + 1 : 0;
    if (op != Op::Load && ir::is_number(type)) cost += ir::traits(op).cost;
    for (const ir::Value arg : args) {
      steady = steady && steady_[arg];
      cost += is_uniform(arg) ? 0 : cost_from_memory_[arg];
      std::ranges::transform(variation, variation_[arg], variation.begin(), std::logical_or());
    }
    // What comes from beyond a tile's rim is rubbish, so cells along that axis no longer stand for each
    // other.
    for (std::size_t axis = 0; op == Op::Neighbour && axis < stencil_axes; ++axis)
      variation[axis] = variation[axis] || (data[axis] != 0 && !is_uniform(args[0]));
    variation_.push_back(variation);
    steady_.push_back(steady);
    cost_from_memory_.push_back(std::min(cost, most_cheap_cost + 1));
    planes_.push_back(find_plane(instruction));
  }
}

Reach Stencil::find_reach(std::size_t axis, bool counts_planes) const {
  const auto widest = [](Reach a, Reach b) {
    return Reach{std::max(a.before, b.before), std::max(a.after, b.after)};
  };
  Reach farthest;
  std::vector<Reach> reaches;
  for (const auto& [op, type, args, data] : kernel.body.code) {
    Reach own;
    for (const ir::Value arg : args) own = widest(own, reaches[arg]);
    if (op == Op::Neighbour && (counts_planes || !planes_[args[0]]))
      (data[axis] < 0 ? own.before : own.after) += std::abs(data[axis]);
    farthest = widest(farthest, own);
    reaches.push_back(own);
  }
  return farthest;
}

void Stencil::find_phases() {
  height_.assign(kernel.body.code.size(), 0);
  for (auto value = static_cast<ir::Value>(height_.size()); value-- > 0;) {
    const int needed = height_[value] + (is_trade(value) ? 1 : 0);
    for (const ir::Value arg : kernel.body[value].args) height_[arg] = std::max(height_[arg], needed);
    phases_ = std::max(phases_, needed + 1);
  }
}

}  // namespace pinion::kernels
