#include "ops/call.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "ir/fail.hpp"
#include "ir/limits.hpp"

namespace pinion::ops {

Point::Point(const FieldType& result, const Shape& reduced_extents)
    : Builder(concatenate(result.axes(), reduced_extents)),
      grid(axes(0, result.grid.rank())),
      tensor(axes(grid.size(), result.tensor.rank())),
      reduced(axes(grid.size() + tensor.size(), reduced_extents.rank())),
      element_(ir::scalar_of(result.element)) {}

Value Point::element(const Field& x, Values at, const Values& tensor_at) {
  at.insert(at.end(), tensor_at.begin(), tensor_at.end());
  return load(ir::Access::node(x), ir::scalar_of(x.element()), std::move(at));
}

Value Point::read(const Operand& x) {
  if (!x.field) return number(x.number);
  return read(*x.field, x.field->grid().rank() == 0 ? Values{} : grid);
}

Value Point::read(const Field& x, const Values& at) {
  const Shape shape = x.tensor();
  Values tensor_at(tensor.end() - static_cast<std::ptrdiff_t>(shape.rank()), tensor.end());
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) tensor_at[axis] = index(0);
  }
  return cast(element(x, at, tensor_at), element_);
}

Value Point::read(const Field& x, Values at, Border border) {
  const Shape shape = x.grid();
  Values conditions;
  for (std::size_t axis = 0; axis < at.size(); ++axis) {
    if (border == Border::Zero) conditions.push_back(inside(at[axis], shape[axis]));
    at[axis] = fold(at[axis], shape[axis], border);
  }
  Value value = read(x, at);
  for (const Value condition : conditions) value = apply(Op::Select, {condition, value, number(0)});
  return value;
}

Call::Call(std::string_view name, std::vector<Operand> operands, Location at,
           std::shared_ptr<ir::Dataflow> graph)
    : name_(name), operands_(std::move(operands)), at_(at), graph_(std::move(graph)) {
  for (const Operand& operand : operands_) {
    if (!operand.field) continue;
    const auto& owner = ir::Access::graph(*operand.field);
    if (!owner) refuse("a field of a graph", "an empty Field");
    if (graph_ && owner != graph_) refuse("fields of one graph", "a field of another graph");
    graph_ = owner;
    types_.push_back(operand.field->type());
  }
  if (!graph_) refuse("at least one field", operands_.empty() ? "none" : "only numbers");
}

void Call::refuse(std::string_view expected, std::string_view got) const {
  std::vector<std::string> given;
  if (got.empty()) {
    for (const Operand& x : operands_) given.push_back(x.field ? to_string(x.field->type()) : "a number");
  }
  fail<TypeError>("{}:{}: {}: expected {}, got {}{}", at_.file, at_.line, name_, expected, got,
                  fmt::join(given, " and "));
}

FieldType Call::common_type(const Shape& grid) const {
  std::vector<std::int64_t> tensor;
  Element element = Element::Float32;
  for (const FieldType& type : types_) {
    element = std::max(element, type.element);
    if (type.tensor.rank() > tensor.size())
      tensor.insert(tensor.begin(), type.tensor.rank() - tensor.size(), 1);
    auto common = tensor.end() - static_cast<std::ptrdiff_t>(type.tensor.rank());
    for (const std::int64_t extent : type.tensor) {
      if (extent != *common && extent != 1 && *common != 1) refuse("tensor shapes that broadcast");
      *common = std::max(*common, extent);
      ++common;
    }
  }
  return {grid, tensor, element};
}

FieldType Call::common_type() const {
  Shape grid;
  for (const FieldType& type : types_) {
    if (type.grid.rank() == 0) continue;
    if (grid.rank() != 0 && grid != type.grid) refuse("equal grids, or a 0-D field");
    grid = type.grid;
  }
  return common_type(grid);
}

ir::Node Call::make_node(ir::Kind kind, const FieldType& type) const {
  if (const auto limit = ir::unmet_limit(type)) refuse(*limit, to_string(type));
  ir::Node node;
  node.kind = kind;
  node.type = type;
  node.name = name_;
  node.file = at_.file;
  node.line = at_.line;
  return node;
}

Field Call::source(ir::Kind kind, const FieldType& type) const {
  return ir::Access::field(graph_, graph_->add(make_node(kind, type)));
}

Field Call::compute(const FieldType& type, const std::function<Value(Point&)>& body) const {
  return reduce(type, {}, [&](Point& point) { return Values{body(point)}; });
}

Field Call::reduce(const FieldType& type, const ir::Reduction& reduction,
                   const std::function<Values(Point&)>& terms) const {
  ir::Node node = make_node(ir::Kind::Compute, type);
  Point point(type, reduction.extents);
  node.body = point.finish(terms(point));
  if (reduction.extents.rank() > 0) node.reduction = reduction;
  return ir::Access::field(graph_, graph_->add(std::move(node)));
}

}  // namespace pinion::ops
