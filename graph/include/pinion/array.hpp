#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "pinion/field_type.hpp"

namespace pinion {

template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// Immutable host data: row-major, grid axes then tensor axes. Copies share the values.
class Array {
 public:
  template <Real T>
  Array(Shape grid, std::vector<T> values) : Array(std::move(grid), Shape{}, std::move(values)) {}

  template <Real T>
  Array(Shape grid, Shape tensor, std::vector<T> values)
      : type_{std::move(grid), std::move(tensor),
              std::same_as<T, float> ? Element::Float32 : Element::Float64},
        values_(std::make_shared<const Values>(std::move(values))) {
    check();
  }

  /// Makes an array of `type` whose bytes are written by `fill(std::span<std::byte>)`.
  template <class Fill>
  static Array filled_by(const FieldType& type, Fill&& fill) {
    Values values = zeros(type);
    std::visit([&](auto& vector) { fill(std::as_writable_bytes(std::span(vector))); }, values);
    return std::visit([&](auto& vector) { return Array(type.grid, type.tensor, std::move(vector)); }, values);
  }

  const FieldType& type() const { return type_; }
  const Shape& grid() const { return type_.grid; }
  const Shape& tensor() const { return type_.tensor; }
  Element element() const { return type_.element; }

  /// Copies the values out, converted to `T`.
  template <Real T>
  std::vector<T> to_vector() const {
    return std::visit([](const auto& vector) { return std::vector<T>(vector.begin(), vector.end()); },
                      *values_);
  }

  /// The value at a row-major position.
  double at(std::size_t position) const;
  std::span<const std::byte> bytes() const;

  /// The same values, rounded or widened to `element`.
  Array as(Element element) const;
  /// The same values, with the first `rank` axes as the grid and the others as the tensor.
  Array with_grid_rank(std::size_t rank) const;

 private:
  using Values = std::variant<std::vector<float>, std::vector<double>>;

  static Values zeros(const FieldType& type);
  void check() const;

  FieldType type_;
  std::shared_ptr<const Values> values_;
};

}  // namespace pinion
