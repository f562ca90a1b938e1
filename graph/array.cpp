#include "pinion/array.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

#include "ir/dataflow.hpp"
#include "ir/fail.hpp"
#include "ir/limits.hpp"

namespace pinion {
namespace {

template <class From, class To>
void convert_all(const Array& array, std::span<std::byte> to) {
  std::copy_n(reinterpret_cast<const From*>(array.bytes().data()), to.size() / sizeof(To),
              reinterpret_cast<To*>(to.data()));
}

}  // namespace

void Array::check(std::size_t count) const {
  if (const auto limit = ir::unmet_limit(type_))
    fail<TypeError>("Array: expected {}, got {}", *limit, to_string(type_));
  if (std::cmp_not_equal(count, type_.count()))
    fail<TypeError>("Array: expected {} values for {}, got {}", type_.count(), to_string(type_), count);
}

std::span<std::byte> Array::allocate() {
  void* memory = std::calloc(type_.bytes(), 1);  // Fresh pages are not written twice.
  if (memory == nullptr) throw std::bad_alloc();
  values_ = {memory, std::free};
  return {static_cast<std::byte*>(memory), type_.bytes()};
}

double Array::at(std::size_t position) const {
  if (std::cmp_greater_equal(position, type_.count()))
    fail("Array: position {} is outside {}", position, to_string(type_));
  if (is_complex(element())) fail<TypeError>("Array: at expected real values, got {}", to_string(type_));
  return ir::read_number(element(), bytes().data(), position);
}

Array Array::as(Element element) const {
  const FieldType type{grid(), tensor(), element};
  const Element from = type_.element;
  if (ir::has_same_bytes(from, element)) return ir::view(*this, type);
  if (is_complex(from) && !is_complex(element)) {
    fail<TypeError>("Array: expected a complex element type for {}, got {}", to_string(type_),
                    to_string(element));
  }
  return filled_by(type, [&](std::span<std::byte> to) {
    const Element from_part = ir::part_of(from);
    const Element to_part = ir::part_of(element);
    const std::int64_t stride = is_complex(element) == is_complex(from) ? 1 : 2;
    if (stride == 1 && from_part == Element::Float32 && to_part == Element::Float64)
      return convert_all<float, double>(*this, to);
    if (stride == 1 && from_part == Element::Float64 && to_part == Element::Float32)
      return convert_all<double, float>(*this, to);
    const std::byte* numbers = bytes().data();
    for (std::int64_t k = 0, count = ir::stored_type(type_).count(); k < count; ++k)
      ir::write_number(to_part, to.data(), k * stride, ir::read_number(from_part, numbers, k));
  });
}

Array Array::with_grid_rank(std::size_t rank) const {
  const Shape axes = type_.axes();
  if (rank > axes.rank()) fail<TypeError>("Array: {} has fewer than {} axes", to_string(type_), rank);
  const auto split = axes.begin() + static_cast<std::ptrdiff_t>(rank);
  Array result = *this;
  result.type_.grid = std::vector(axes.begin(), split);
  result.type_.tensor = std::vector(split, axes.end());
  result.check(type_.count());
  return result;
}

}  // namespace pinion
