#include "costs/workload.hpp"

#include <algorithm>
#include <set>

namespace pinion::compiler {

using ir::Op;
using ir::Value;

Workload::Workload(const kernels::Stencil& stencil) {
  const ir::Expression& body = stencil.kernel.body;
  const int phases = stencil.phase_count();
  std::vector<int> last_use(body.code.size());
  for (Value value = 0; value < body.code.size(); ++value) {
    for (const Value arg : body[value].args) last_use[arg] = std::max(last_use[arg], stencil.phase(value));
  }
  for (const Value result : body.results) last_use[result] = phases - 1;
  for (const kernels::Store& store : stencil.kernel.stores) {
    if (!store.uniform) stored_words += ir::size_of(stencil.kernel.type_of(store)) / 4;
  }

  length = std::ssize(body.code) + std::ssize(stencil.kernel.stores);

  std::vector<std::int64_t> live(phases);
  std::vector<std::int64_t> windows(phases);
  std::int64_t field_words = 0;
  for (Value value = 0; value < body.code.size(); ++value) {
    const auto& [op, type, args, data] = body[value];
    if (stencil.is_uniform(value)) continue;
    const std::int64_t words = ir::size_of(type) / 4;
    const auto cost = static_cast<double>(ir::traits(op).cost * words);
    (op == Op::Select && body[args[0]].op == Op::Inside ? border_selects : arithmetic) += cost;
    if (ir::traits(op).cost >= ir::traits(Op::Divide).cost) serial_arithmetic += cost;
    if (op == Op::Neighbour) windows[stencil.phase(value)] += words;
    if (op == Op::Load || op == Op::Carried) loaded_words += words;
    if (op == Op::Load) {
      field_words += words;
    } else if (ir::is_number(type)) {
      const int first = op == Op::Carried ? 0 : stencil.phase(value) + 1;
      for (int phase = first; phase <= last_use[value]; ++phase) live[phase] += words;
    }
  }
  window_words = std::ranges::max(windows);
  live_words = field_words + std::max(stored_words, std::ranges::max(live));
}

MapWorkload::MapWorkload(const kernels::Kernel& kernel)
    : points(static_cast<double>(kernel.domain.count()) *
             (kernel.reduction ? kernel.reduction->extents.count() : 1)),
      arithmetic(ir::arithmetic_cost(kernel.body)),
      loads(std::ranges::count(kernel.body.code, Op::Load, &ir::Instruction::op)) {
  std::set<std::pair<std::int64_t, std::vector<Value>>> rows;
  for (const auto& [op, type, args, data] : kernel.body.code) {
    if (op == Op::Load) rows.insert({data[0], {args.begin(), args.end() - (args.empty() ? 0 : 1)}});
  }
  loaded_rows = static_cast<double>(rows.size());
  for (const auto* registers : {&kernel.inputs, &kernel.outputs}) {
    for (const kernels::Register& reg : *registers) bytes += reg.bytes();
  }
}

}  // namespace pinion::compiler
