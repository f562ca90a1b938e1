#include "ops/call.hpp"
#include "pinion/ops.hpp"

namespace pinion {
namespace {

Field reduce_grid(std::string_view name, ops::Op combine, const Field& x, Location at) {
  const ops::Call call(name, {x}, at);
  return call.reduce({{}, x.tensor(), x.element()}, {combine, ir::Order::Tree, x.grid()},
                     [&](ops::Point& point) { return ops::Values{point.read(x, point.reduced)}; });
}

}  // namespace

Field field_reduce_sum(const Field& x, Location at) {
  return reduce_grid("field_reduce_sum", ops::Op::Add, x, at);
}
Field field_reduce_min(const Field& x, Location at) {
  return reduce_grid("field_reduce_min", ops::Op::Min, x, at);
}
Field field_reduce_max(const Field& x, Location at) {
  return reduce_grid("field_reduce_max", ops::Op::Max, x, at);
}

}  // namespace pinion
