#include <fmt/format.h>

#include <utility>

#include "ops/call.hpp"
#include "pinion/ops.hpp"

namespace pinion {

using ops::Call;
using ops::Point;

Field vector_field(const std::vector<Field>& components, Location at) {
  const Call call("vector_field", {components.begin(), components.end()}, at);
  const FieldType type = components[0].type();
  for (const Field& component : components) {
    if (component.type() != type || type.tensor.rank() != 0) call.refuse("scalar fields of one type");
  }
  return call.compute({type.grid, {components.size()}, type.element}, [&](Point& point) {
    ops::Value value = point.element(components.back(), point.grid, {});
    for (auto count = std::ssize(components) - 1; count > 0; --count) {
      const ops::Value earlier = point.element(components[count - 1], point.grid, {});
      value = point.apply(ops::Op::Select, {point.inside(point.tensor[0], count), earlier, value});
    }
    return value;
  });
}

Field vector_element(const Field& x, std::size_t index, Location at) {
  const Call call("vector_element", {x}, at);
  if (x.tensor().rank() != 1 || std::cmp_greater_equal(index, x.tensor()[0])) {
    call.refuse(fmt::format("a field of vectors that have an element {}", static_cast<std::int64_t>(index)));
  }
  return call.compute({x.grid(), {}, x.element()}, [&](Point& point) {
    return point.element(x, point.grid, {point.index(static_cast<std::int64_t>(index))});
  });
}

}  // namespace pinion
