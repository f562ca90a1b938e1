#pragma once

#include <fmt/format.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/access.hpp"
#include "ops/support/point.hpp"
#include "ops/support/promotion.hpp"
#include "pinion/ops.hpp"

namespace pinion::ops {

/// One use of an operator in the user's code: checks its arguments and adds its nodes. While it lives, other
/// operators speak in its name, so an operator can be written with them.
class Call {
 public:
  using Body = std::function<Term(Point&)>;

  /// The fields among `operands` must belong to one graph, which is `graph` if that is given.
  Call(std::string_view name, std::vector<Operand> operands, Location at,
       std::shared_ptr<ir::Dataflow> graph = nullptr);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  /// Host data among them has become fields.
  const std::vector<Operand>& operands() const { return operands_; }
  /// An operand that may not be a number.
  Field field(std::size_t number) const;

  /// Throws a TypeError that names the operator, the place, and the operands unless `got` is given.
  [[noreturn]] void refuse(std::string_view expected, std::string_view got = {}) const;
  void expect(bool holds, std::string_view expected) const {
    if (!holds) refuse(expected);
  }
  /// The same, for a fault that lies with an argument besides the operands.
  void expect(bool holds, std::string_view expected, std::string_view argument) const;
  void expect_real() const;
  void expect_same_size(Border border) const;
  /// Refuses a type that a user's field cannot have.
  void expect_sound(const FieldType& type) const;

  /// The tensor shape and element type that the operands combine to, on `grid`.
  FieldType common_type(const Shape& grid) const;
  /// The type that the operands broadcast to.
  FieldType common_type() const;

  /// A node that has its type, and knows where it came from.
  ir::Node node(ir::Kind kind, const FieldType& type) const;
  Field add(ir::Node node) const { return ir::Access::field(graph_, graph_->add(std::move(node))); }

  Field constant(const Array& value) const;
  Field compute(const FieldType& type, const Body& body) const;
  /// The same for a body that only moves numbers of the result's element type.
  Field rearrange(const FieldType& type, const Body& body, ir::Layout layout = ir::Layout::Padded) const;
  Field copy(const Field& x, ir::Layout layout = ir::Layout::Padded) const;
  /// `type` must be of a working element.
  Field reduce(const FieldType& type, const ir::Reduction& reduction,
               const std::function<std::vector<Term>(Point&)>& terms) const;

 private:
  const Call& speaker() const { return outer_ != nullptr ? *outer_ : *this; }
  std::string listed_operands() const;

  std::string_view name_;
  std::vector<Operand> operands_;
  Location at_;
  std::shared_ptr<ir::Dataflow> graph_;
  const Call* outer_;
};

/// `x` itself if it has that element type already.
inline Field converted(const Field& x, Element element) {
  return x.element() == element ? x : cast(x, element);
}

/// Extends `product`, which is linear in both and takes at most one complex field, to take two.
Field bilinear(const Field& a, const Field& b,
               const std::function<Field(const Field&, const Field&)>& product);

}  // namespace pinion::ops
