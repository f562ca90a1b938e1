#include "ops/support/call.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "ir/fail.hpp"
#include "ir/limits.hpp"

namespace pinion::ops {
namespace {

thread_local const Call* outermost = nullptr;

}  // namespace

Call::Call(std::string_view name, std::vector<Operand> operands, Location at,
           std::shared_ptr<ir::Dataflow> graph)
    : name_(name), operands_(std::move(operands)), at_(at), graph_(std::move(graph)), outer_(outermost) {
  for (const Operand& operand : operands_) {
    if (!operand.field) continue;
    const auto& owner = ir::Access::graph(*operand.field);
    if (!owner) refuse("a field of a graph", "an empty Field");
    if (graph_ && owner != graph_) refuse("fields of one graph", "a field of another graph");
    graph_ = owner;
  }
  if (!graph_) refuse("at least one field", operands_.empty() ? "none" : "only numbers");
  for (Operand& operand : operands_) {
    if (operand.array) operand = constant(*operand.array);
  }
  outermost = &speaker();
}

Call::~Call() { outermost = outer_; }

Field Call::field(std::size_t number) const {
  expect(operands_[number].field.has_value(), "a field or an array in place of the number");
  return *operands_[number].field;
}

std::string Call::listed_operands() const {
  constexpr std::size_t most_listed = 8;
  std::vector<std::string> given;
  for (const Operand& x : speaker().operands_) {
    const std::string text = x.field ? to_string(x.field->type()) : "a number";
    if (speaker().operands_.size() <= most_listed || std::ranges::count(given, text) == 0)
      given.push_back(text);
    if (given.size() == most_listed) break;
  }
  return fmt::to_string(fmt::join(given, " and "));
}

void Call::refuse(std::string_view expected, std::string_view got) const {
  const Call& user = speaker();
  fail<TypeError>("{}:{}: {}: expected {}, got {}", user.at_.file, user.at_.line, user.name_, expected,
                  got.empty() ? listed_operands() : got);
}

void Call::expect(bool holds, std::string_view expected, std::string_view argument) const {
  if (!holds) refuse(expected, fmt::format("{} and {}", listed_operands(), argument));
}

void Call::expect_real() const { expect(std::ranges::all_of(operands_, is_real), "real values"); }

void Call::expect_same_size(Border border) const {
  if (border > Border::Mirror) refuse("Border::Zero, Clamp, Cyclic or Mirror", to_string(border));
}

void Call::expect_sound(const FieldType& type) const {
  if (const auto limit = outer_ != nullptr ? ir::unmet_inner_limit(type) : ir::unmet_limit(type))
    refuse(*limit, to_string(type));
}

FieldType Call::common_type(const Shape& grid) const {
  std::vector<std::int64_t> tensor;
  for (const Operand& x : operands_) {
    const Shape own = x.field ? x.field->tensor() : Shape{};
    if (own.rank() > tensor.size()) tensor.insert(tensor.begin(), own.rank() - tensor.size(), 1);
    auto common = tensor.end() - static_cast<std::ptrdiff_t>(own.rank());
    for (const std::int64_t extent : own) {
      expect(extent == *common || extent == 1 || *common == 1, "tensor shapes that broadcast");
      *common = std::max(*common, extent);
      ++common;
    }
  }
  return {grid, tensor, common_element(operands_)};
}

FieldType Call::common_type() const {
  Shape grid;
  for (const Operand& x : operands_) {
    const Shape own = x.field ? x.field->grid() : Shape{};
    if (own.rank() == 0) continue;
    expect(grid.rank() == 0 || grid == own, "equal grids, or a 0-D field");
    grid = own;
  }
  return common_type(grid);
}

ir::Node Call::node(ir::Kind kind, const FieldType& type) const {
  if (const auto limit = ir::unmet_inner_limit(type)) refuse(*limit, to_string(type));
  const ir::View real_view = type.element == Element::Color ? ir::View::Color : ir::View::Plain;
  return {.kind = kind,
          .type = ir::stored_type(type),
          .view = is_complex(type.element) ? ir::View::Complex : real_view,
          .name = std::string(speaker().name_),
          .scope = graph_->scope,
          .file = speaker().at_.file,
          .line = speaker().at_.line};
}

Field Call::constant(const Array& value) const {
  ir::Node source = node(ir::Kind::Constant, value.type());
  source.data = ir::view(value, source.type);
  return add(std::move(source));
}

Field Call::compute(const FieldType& type, const Body& body) const {
  return reduce(type, {}, [&](Point& point) { return std::vector{body(point)}; });
}

Field Call::rearrange(const FieldType& type, const Body& body, ir::Layout layout) const {
  ir::Node result = node(ir::Kind::Compute, type);
  Point point(type, {}, Work::Moves);
  result.body = point.finish({body(point).value});
  result.layout = layout;
  return add(std::move(result));
}

Field Call::copy(const Field& x, ir::Layout layout) const {
  const auto same_place = [&](Point& point) { return point.element(x, point.all); };
  return rearrange(x.type(), same_place, layout);
}

Field Call::reduce(const FieldType& type, const ir::Reduction& reduction,
                   const std::function<std::vector<Term>(Point&)>& terms) const {
  ir::Node result = node(ir::Kind::Compute, type);
  expect(ir::is_countable(reduction.extents), "at most 2^40 terms");
  Point point(type, reduction.extents, Work::Computes);
  Values values;
  for (const Term& term : terms(point)) values.push_back(point.stored(term));
  result.body = point.finish(values);
  if (reduction.extents.rank() > 0 || reduction.order == ir::Order::Scan) result.reduction = reduction;
  return add(std::move(result));
}

Field bilinear(const Field& a, const Field& b,
               const std::function<Field(const Field&, const Field&)>& product) {
  if (!is_complex(a.element()) || !is_complex(b.element())) return product(a, b);
  const Field by_real = product(a, real_part(b));
  const Field by_imaginary = product(a, imaginary_part(b));
  return complex(real_part(by_real) - imaginary_part(by_imaginary),
                 imaginary_part(by_real) + real_part(by_imaginary));
}

}  // namespace pinion::ops
