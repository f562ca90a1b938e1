#include "stencil/lags.hpp"

#include <algorithm>

namespace pinion::kernels {

using ir::Value;

Lags::Lags(const Stencil& stencil, Scheme scheme)
    : phases(stencil.phase_count()), stencil_(stencil), scheme_(scheme) {
  const Kernel& kernel = stencil.kernel;
  for (std::size_t k = 0; k < kernel.stores.size(); ++k) {
    if (kernel.stores[k].uniform) continue;
    (scheme == Scheme::Strip ? phases.back() : phases[stencil.phase(kernel.body.results[k])])
        .stores.push_back(k);
  }
  for (int phase = stencil.phase_count(); phase-- > 0;) trace(phase);

  std::int64_t lag = 0;
  for (Phase& phase : phases) {
    for (const Value fetched : phase.fetched) {
      const auto [value, away] = fetch(fetched);
      if (scheme == Scheme::Strip || !is_given(value)) lag = std::max(lag, own_lag(value) + away[0]);
    }
    phase.lag = lag;
  }
}

bool Lags::is_given(Value value) const {
  return stencil_.plane_of(value) &&
         (scheme_ == Scheme::Stream || stencil_.kernel.body[value].op == ir::Op::Carried);
}

Lags::Fetch Lags::fetch(Value value) const {
  if (!stencil_.is_trade(value)) return {value, {}};
  const auto& [op, type, args, data] = stencil_.kernel.body[value];
  return {args[0], {data[0], data[1], data[2]}};
}

void Lags::trace(int number) {
  const ir::Expression& body = stencil_.kernel.body;
  Phase& phase = phases[number];
  std::set<Value> needed = phase.kept;
  for (const std::size_t k : phase.stores) needed.insert(body.results[k]);
  for (auto at = needed.end(); at != needed.begin();) {
    const Value value = *--at;
    if (stencil_.is_trade(value) || is_given(value) ||
        (stencil_.phase(value) < number && !stencil_.is_cheap(value))) {
      phase.fetched.insert(value);
      if (const Value held = fetch(value).value; !is_given(held))
        phases[stencil_.phase(held)].kept.insert(held);
    } else {
      needed.insert(body[value].args.begin(), body[value].args.end());
    }
  }
  phase.values.assign(needed.begin(), needed.end());
}

}  // namespace pinion::kernels
