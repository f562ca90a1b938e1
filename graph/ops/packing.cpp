#include <algorithm>
#include <limits>
#include <utility>

#include "ops/support/fold.hpp"

namespace pinion {
namespace {

using namespace ops;

/// One node joins at most this many, so that none exceeds a kernel's arguments.
constexpr std::size_t most_joined = 16;

/// The fields have one element type, and differ only along `axis`.
Field join(const Call& call, std::span<const Field> fields, std::size_t axis) {
  if (fields.size() > most_joined) {
    std::vector<Field> runs;
    for (std::size_t first = 0; first < fields.size(); first += most_joined)
      runs.push_back(join(call, fields.subspan(first, std::min(most_joined, fields.size() - first)), axis));
    return join(call, runs, axis);
  }
  std::int64_t length = 0;
  for (const Field& x : fields) length += x.type().axes()[axis];
  const FieldType first = fields[0].type();
  return call.rearrange(with_axes(first, with_extent(first.axes(), axis, length)), [&](Point& point) {
    std::optional<Term> joined;
    std::int64_t start = 0;
    for (const Field& x : fields) {
      const std::int64_t extent = x.type().axes()[axis];
      const Value index = point.offset(point.all[axis], -start);
      Values at = point.all;
      at[axis] = point.fold(index, extent, Border::Zero);
      const Term own = point.element(x, at);
      joined = joined ? pick(point.is_inside(point.all[axis], start), *joined, own) : own;
      start += extent;
    }
    return *joined;
  });
}

void expect_one_type(const Call& call, const std::vector<Field>& fields, std::string_view expected) {
  for (const Field& x : fields) call.expect(x.type() == fields[0].type(), expected);
}

/// Joins fields of one type along a new first axis of the grid or of the tensor.
Field stacked(const Call& call, std::vector<Field> fields, bool in_tensor) {
  const auto [grid, tensor, element] = fields[0].type();
  const auto type_for = [&, grid = grid, tensor = tensor, element = element](std::size_t count) {
    return FieldType{in_tensor ? grid : concatenate({count}, grid),
                     in_tensor ? concatenate({count}, tensor) : tensor, element};
  };
  call.expect_sound(type_for(fields.size()));
  for (Field& x : fields) x = reshape(x, type_for(1).grid, type_for(1).tensor);
  return join(call, fields, in_tensor ? grid.rank() : 0);
}

Field packed(const Call& call, const std::vector<Field>& parts, std::size_t order,
             std::string_view expected) {
  expect_one_type(call, parts, expected);
  call.expect(parts[0].tensor().rank() == order, expected);
  return stacked(call, parts, true);
}

Field unpacked(const Call& call, const Field& x, std::size_t index, std::size_t order, const char* expected) {
  const Shape tensor = x.tensor();
  call.expect(tensor.rank() == order && std::cmp_less(index, tensor[0]),
              fmt::format("{} {}", expected, static_cast<std::int64_t>(index)));
  return call.rearrange({x.grid(), part(tensor, 1), x.element()}, [&](Point& point) {
    const Values row = {point.index(static_cast<std::int64_t>(index))};
    return point.element(x, joined(joined(point.grid, row), point.tensor));
  });
}

/// `x` where `index` truncates to one of `count`, and else NaN, or 0 in a type that has none.
Field if_in_range(const Field& x, const Field& index, std::int64_t count) {
  constexpr double missing = std::numeric_limits<double>::quiet_NaN();
  const Field number = converted(index, working(index.element()));
  const Field is_in_range = number > -1 && number < count;
  if (is_complex(x.element())) return where(is_in_range, x, std::complex(missing, missing));
  return is_integer(x.element()) ? where(is_in_range, x, 0) : where(is_in_range, x, missing);
}

}  // namespace

Field stack(const std::vector<Field>& fields, Location at) {
  const Call call("stack", {fields.begin(), fields.end()}, at);
  expect_one_type(call, fields, "fields of one type");
  return stacked(call, fields, false);
}

Field concat(const std::vector<Field>& fields, int axis, Location at) {
  const Call call("concat", {fields.begin(), fields.end()}, at);
  const FieldType first = fields[0].type();
  const std::size_t along = axis_of(call, first, axis);
  const Element element = common_element(call.operands());
  std::vector<Field> parts;
  for (const Field& x : fields) {
    call.expect(x.grid().rank() == first.grid.rank() &&
                    with_extent(x.type().axes(), along, 1) == with_extent(first.axes(), along, 1),
                fmt::format("fields that differ only along axis {}", axis));
    parts.push_back(converted(x, element));
  }
  return join(call, parts, along);
}

Field select(const std::vector<Field>& fields, const Field& index, Location at) {
  std::vector<Operand> operands(fields.begin(), fields.end());
  operands.emplace_back(index);
  const Call call("select", operands, at);
  call.expect(!fields.empty(), "at least one field to choose from");
  expect_one_type(call, fields, "fields of one type to choose from");
  call.expect(index.tensor().rank() == 0 && !is_complex(index.element()), "a real scalar index");
  const Field number = cast(index, Element::Int32);
  Field chosen = fields[0];
  for (std::size_t k = 1; k < fields.size(); ++k) chosen = where(number == k, fields[k], chosen);
  return if_in_range(chosen, index, std::ssize(fields));
}

Field vector_field(const std::vector<Field>& components, Location at) {
  const Call call("vector_field", {components.begin(), components.end()}, at);
  return packed(call, components, 0, "scalar fields of one type");
}

Field complex_vector_field(const std::vector<Field>& components, Location at) {
  const Call call("complex_vector_field", {components.begin(), components.end()}, at);
  return to_complex_vector_field(vector_field(components));
}

Field matrix_field(const std::vector<Field>& rows, Location at) {
  const Call call("matrix_field", {rows.begin(), rows.end()}, at);
  return packed(call, rows, 1, "fields of vectors of one type");
}

Field vector_element(const Field& x, std::size_t index, Location at) {
  return unpacked(Call("vector_element", {x}, at), x, index, 1, "a field of vectors that have an element");
}

Field matrix_row(const Field& x, std::size_t index, Location at) {
  return unpacked(Call("matrix_row", {x}, at), x, index, 2, "a field of matrices that have a row");
}

Field vector_elements(const Field& x, const Field& indices, Location at) {
  const Call call("vector_elements", {x, indices}, at);
  call.expect(x.tensor().rank() == 1 && !is_complex(indices.element()),
              "a field of vectors and real indices");
  const Shape grid = x.grid().rank() == 0 ? indices.grid() : x.grid();
  call.expect(indices.grid().rank() == 0 || indices.grid() == grid, "equal grids, or a 0-D field");
  const std::int64_t length = x.tensor()[0];
  const Field chosen = call.rearrange({grid, indices.tensor(), x.element()}, [&](Point& point) {
    const Value index = point.index_from(indices, point.broadcast(indices, point.grid, point.tensor), length);
    return point.value(x, joined(part(point.grid, 0, x.grid().rank()), {index}), Border::Clamp);
  });
  return if_in_range(chosen, indices, length);
}

}  // namespace pinion
