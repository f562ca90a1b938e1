#include "lowering/rings.hpp"

#include <algorithm>
#include <set>

namespace pinion::kernels {

using ir::Op;
using ir::Value;

Rings::Rings(const Stencil& stencil)
    : phases(stencil.phase_count()), stencil_(stencil), body_(stencil.kernel.body) {
  for (const Store& store : stencil.kernel.stores) {
    rings.push_back({stencil.kernel.type_of(store), store.uniform ? 0 : 1});
    writing_phase_.push_back(-1);
  }
  for (int phase = stencil.phase_count(); phase-- > 0;) trace(phase);
  size_rings();
}

std::size_t Rings::ring_of(Value value) {
  if (body_[value].op == Op::Carried) return body_[value].data[0];
  const auto [entry, is_new] = phases[stencil_.phase(value)].kept.try_emplace(value, rings.size());
  if (is_new) {
    rings.push_back({body_[value].type});
    writing_phase_.push_back(stencil_.phase(value));
  }
  return entry->second;
}

void Rings::trace(int number) {
  Phase& phase = phases[number];
  std::set<Value> needed;
  for (const auto& [value, ring] : phase.kept) needed.insert(value);
  for (std::size_t k = 0; number + 1 == stencil_.phase_count() && k < body_.results.size(); ++k) {
    if (!stencil_.kernel.stores[k].uniform) needed.insert(body_.results[k]);
  }
  for (auto at = needed.end(); at != needed.begin();) {
    const Value value = *--at;
    const ir::Instruction& instruction = body_[value];
    // Loads, indices, tests and uniform values are cheaper to compute again than to keep.
    const bool is_keepable =
        ir::is_number(instruction.type) && instruction.op != Op::Load && !stencil_.is_uniform(value);
    if (stencil_.is_trade(value)) {
      phase.fetched[value] = ring_of(instruction.args[0]);
      farthest_column_ = std::max(farthest_column_, std::abs(instruction.data[1]));
    } else if (is_keepable && (instruction.op == Op::Carried || stencil_.phase(value) < number)) {
      phase.fetched[value] = ring_of(value);
    } else {
      needed.insert(instruction.args.begin(), instruction.args.end());
    }
  }
  phase.values.assign(needed.begin(), needed.end());
}

void Rings::size_rings() {
  const auto rows_down = [&](Value value) { return stencil_.is_trade(value) ? body_[value].data[0] : 0; };
  const auto writer_lag = [&](std::size_t ring) {
    return writing_phase_[ring] < 0 ? 0 : phases[writing_phase_[ring]].lag;
  };
  std::int64_t lag = 0;
  for (Phase& phase : phases) {
    for (const auto& [value, ring] : phase.fetched) lag = std::max(lag, writer_lag(ring) + rows_down(value));
    phase.lag = lag;
    for (const auto& [value, ring] : phase.fetched) {
      rings[ring].depth = std::max(rings[ring].depth, lag - rows_down(value) - writer_lag(ring) + 1);
    }
  }
  for (Ring& ring : rings) {
    if (ring.depth > 0)
      ring.first_row = std::exchange(rows_per_level[ring.type], rows_per_level[ring.type] + ring.depth);
  }
}

std::int64_t Rings::row_stride(const Schedule& schedule) const {
  return strip_shape(stencil_, schedule).whole[1] + margin(schedule);
}

std::int64_t Rings::size(ir::Scalar type, const Schedule& schedule) const {
  return (schedule.steps + 1) * rows_per_level.at(type) * row_stride(schedule) + margin(schedule);
}

std::int64_t Rings::local_bytes(const Schedule& schedule) const {
  std::int64_t bytes = 0;
  for (const auto& [type, rows] : rows_per_level) bytes += size(type, schedule) * ir::size_of(type);
  return bytes;
}

}  // namespace pinion::kernels
