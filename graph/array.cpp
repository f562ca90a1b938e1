#include "pinion/array.hpp"

#include "ir/fail.hpp"
#include "ir/limits.hpp"

namespace pinion {
namespace {

void check_type(const FieldType& type) {
  if (const auto limit = ir::unmet_limit(type)) {
    fail<TypeError>("Array: expected {}, got {}", *limit, to_string(type));
  }
}

}  // namespace

Array::Values Array::zeros(const FieldType& type) {
  check_type(type);
  if (type.element == Element::Float32) return std::vector<float>(type.count());
  return std::vector<double>(type.count());
}

void Array::check() const {
  check_type(type_);
  if (bytes().size() != type_.bytes()) {
    fail<TypeError>("Array: expected {} values for {}, got {}", type_.count(), to_string(type_),
                    bytes().size() / size_of(element()));
  }
}

double Array::at(std::size_t position) const {
  return std::visit(
      [&](const auto& values) -> double {
        if (position >= values.size()) fail("Array: position {} is outside {}", position, to_string(type_));
        return values[position];
      },
      *values_);
}

std::span<const std::byte> Array::bytes() const {
  return std::visit([](const auto& values) { return std::as_bytes(std::span(values)); }, *values_);
}

Array Array::as(Element element) const {
  if (element == type_.element) return *this;
  if (element == Element::Float32) return {grid(), tensor(), to_vector<float>()};
  return {grid(), tensor(), to_vector<double>()};
}

Array Array::with_grid_rank(std::size_t rank) const {
  const Shape axes = type_.axes();
  if (rank > axes.rank()) fail<TypeError>("Array: {} has fewer than {} axes", to_string(type_), rank);
  const auto split = axes.begin() + static_cast<std::ptrdiff_t>(rank);
  Array result = *this;
  result.type_.grid = std::vector(axes.begin(), split);
  result.type_.tensor = std::vector(split, axes.end());
  result.check();
  return result;
}

}  // namespace pinion
