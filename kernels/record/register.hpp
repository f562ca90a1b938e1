#pragma once

#include <cstdint>
#include <vector>

#include "ir/dataflow.hpp"
#include "ir/integers.hpp"

namespace pinion::kernels {

/// How a field lies in device memory. Tensor axes come first, so that each tensor element is a plane of its
/// own. Rows are padded for aligned vector access where that costs little.
struct Register {
  Element element = Element::Float32;
  Shape extents;
  /// Whether rows go without the padding that they would have.
  bool is_dense = false;
  /// If above 1, there are this many planes, and those of each point lie side by side.
  std::int64_t interleaved = 1;

  std::int64_t row_length() const { return extents.rank() == 0 ? 1 : extents.extents().back(); }
  std::int64_t row_count() const { return extents.count() / row_length(); }
  /// Elements from the start of one row to the next, unless planes are interleaved.
  std::int64_t pitch() const;
  std::vector<std::int64_t> strides() const;
  /// Where the element at a row-major position lies.
  std::int64_t offset(std::int64_t position) const;
  /// Whether every row starts at a multiple of `lanes` elements.
  bool rows_align_to(std::int64_t lanes) const { return row_count() == 1 || pitch() % lanes == 0; }
  std::int64_t padded_count() const { return row_count() * pitch(); }
  std::uint64_t bytes() const { return padded_count() * size_of(element); }

  bool operator==(const Register&) const = default;
};

/// A kernel may read the whole of the last aligned vector, so memory is allocated in multiples of the widest.
inline std::uint64_t allocated_bytes(std::uint64_t bytes) {
  return round_up(static_cast<std::int64_t>(bytes), 128);
}

/// Layouts that come to the same give equal registers.
Register register_for(const FieldType& type, ir::Layout layout);
inline Register register_for(const ir::Node& node) { return register_for(node.type, node.layout); }

}  // namespace pinion::kernels
