#include <algorithm>

#include "ir/dataflow.hpp"
#include "ir/fail.hpp"

namespace pinion {

std::byte* Frame::bytes_as(Element element) const {
  if (!ir::has_same_bytes(element, type_.element))
    fail<TypeError>("Frame: expected values of {}, got {}", to_string(type_.element), to_string(element));
  return bytes_.data();
}

void Frame::assign(const Array& array) {
  std::ranges::copy(ir::fitted(type_, array, "Frame").bytes(), bytes_.begin());
}

Array Frame::to_array() const {
  return Array::filled_by(type_,
                          [&](std::span<std::byte> bytes) { std::ranges::copy(bytes_, bytes.begin()); });
}

}  // namespace pinion
