#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/access.hpp"
#include "ir/builder.hpp"

namespace pinion::ops {

using ir::Op;
using ir::Value;
using ir::Values;

/// The body of an operator: what it computes at one position of its result.
class Point : public ir::Builder {
 public:
  Point(const FieldType& result, const Shape& reduced);

  Value number(double value) { return literal(element_, value); }
  /// `x` here, broadcast and converted to the result's type.
  Value read(const Operand& x);
  /// `x` at some grid indices, which are in range, and this tensor position.
  Value read(const Field& x, const Values& at);
  /// The same at any indices, under a border rule.
  Value read(const Field& x, Values at, Border border);
  /// `x` at some grid and tensor indices, in its own element type.
  Value element(const Field& x, Values at, const Values& tensor_at);

  const Values grid;
  const Values tensor;
  const Values reduced;

 private:
  ir::Scalar element_;
};

/// One use of an operator in the user's code: checks its arguments and adds its node.
class Call {
 public:
  /// The fields among `operands` must belong to one graph, which is `graph` if that is given.
  Call(std::string_view name, std::vector<Operand> operands, Location at,
       std::shared_ptr<ir::Dataflow> graph = nullptr);

  /// Throws a TypeError that names the operator, the place, and the operands unless `got` is given.
  [[noreturn]] void refuse(std::string_view expected, std::string_view got = {}) const;

  /// The tensor shape and element type that the operands combine to, on `grid`.
  FieldType common_type(const Shape& grid) const;
  /// The type that the operands broadcast to.
  FieldType common_type() const;

  Field source(ir::Kind kind, const FieldType& type) const;
  Field compute(const FieldType& type, const std::function<Value(Point&)>& body) const;
  Field reduce(const FieldType& type, const ir::Reduction& reduction,
               const std::function<Values(Point&)>& terms) const;

 private:
  ir::Node make_node(ir::Kind kind, const FieldType& type) const;

  std::string_view name_;
  std::vector<Operand> operands_;
  std::vector<FieldType> types_;
  Location at_;
  std::shared_ptr<ir::Dataflow> graph_;
};

}  // namespace pinion::ops
