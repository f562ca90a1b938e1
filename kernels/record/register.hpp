#pragma once

#include <cstdint>
#include <vector>

#include "pinion/field_type.hpp"

namespace pinion::kernels {

/// How a field lies in device memory. Tensor axes come first, so that each tensor element is a plane of its
/// own. Rows are padded for aligned vector access where that costs little.
struct Register {
  Element element = Element::Float32;
  Shape extents;

  std::int64_t row_length() const { return extents.rank() == 0 ? 1 : extents.extents().back(); }
  std::int64_t row_count() const { return extents.count() / row_length(); }
  /// Elements from the start of one row to the next.
  std::int64_t pitch() const;
  std::vector<std::int64_t> strides() const;
  /// Where the element at a row-major position lies.
  std::int64_t offset(std::int64_t position) const {
    return position / row_length() * pitch() + position % row_length();
  }
  /// Whether every row starts at a multiple of `lanes` elements.
  bool rows_align_to(std::int64_t lanes) const { return row_count() == 1 || pitch() % lanes == 0; }
  std::int64_t padded_count() const { return row_count() * pitch(); }
  std::uint64_t bytes() const { return padded_count() * size_of(element); }

  bool operator==(const Register&) const = default;
};

inline Register register_for(const FieldType& type) {
  return {type.element, concatenate(type.tensor, type.grid)};
}

}  // namespace pinion::kernels
