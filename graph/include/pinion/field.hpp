#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "pinion/error.hpp"
#include "pinion/field_type.hpp"

namespace pinion {

namespace ir {
struct Dataflow;
struct Access;
}  // namespace ir

/// A small handle on a value in a graph. It holds no data.
class Field {
 public:
  /// An empty handle, to be assigned later.
  Field() = default;

  FieldType type() const;
  Shape grid() const { return type().grid; }
  Shape tensor() const { return type().tensor; }
  Element element() const { return type().element; }

  /// Declares that this state takes `value` in the next step. All states change together.
  void next(const Field& value, Location at = Location()) const;

 private:
  friend struct ir::Access;

  std::shared_ptr<ir::Dataflow> graph_;
  std::uint32_t node_ = 0;
};

/// A field or a number given to a pointwise operator. It records where the call stands.
struct Operand {
  Operand(Field value, Location where = Location()) : field(std::move(value)), at(where) {}

  template <class T>
    requires std::is_arithmetic_v<T>
  Operand(T value, Location where = Location()) : number(static_cast<double>(value)), at(where) {}

  std::optional<Field> field;
  double number = 0;
  Location at;
};

}  // namespace pinion
