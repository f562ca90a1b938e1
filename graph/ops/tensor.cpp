#include <fmt/format.h>

#include <algorithm>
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
  // Each node takes a run of components and the vector so far, so that none exceeds a kernel's arguments.
  constexpr std::int64_t run = 32;
  Field packed = components.back();
  for (std::int64_t end = std::ssize(components) - 1; end >= 0; end -= run) {
    packed = call.compute({type.grid, {components.size()}, type.element}, [&](Point& point) {
      ops::Value value = point.read(packed);
      for (std::int64_t count = end; count > std::max<std::int64_t>(0, end - run); --count) {
        const ops::Value earlier = point.read(components[count - 1]);
        value = point.apply(ops::Op::Select, {point.inside(point.tensor[0], count), earlier, value});
      }
      return value;
    });
  }
  return packed;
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
