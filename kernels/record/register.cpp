#include "record/register.hpp"

#include "ir/integers.hpp"

namespace pinion::kernels {

std::int64_t Register::pitch() const {
  const std::int64_t length = row_length();
  if (is_dense || row_count() == 1) return length;
  // Under 4% of padding keeps a double-buffered state within 2.1 times its size.
  for (const std::int64_t alignment : {32, 16, 8, 4}) {
    if ((round_up(length, alignment) - length) * 25 <= length) return round_up(length, alignment);
  }
  return length;
}

std::int64_t Register::offset(std::int64_t position) const {
  if (interleaved == 1) return position / row_length() * pitch() + position % row_length();
  const std::int64_t points = extents.count() / interleaved;
  return position % points * interleaved + position / points;
}

std::vector<std::int64_t> Register::strides() const {
  std::vector<std::int64_t> strides(extents.rank());
  std::int64_t position = 1;
  for (std::size_t axis = strides.size(); axis-- > 0; position *= extents[axis])
    strides[axis] = extents[axis] == 1 ? 0 : offset(position);
  return strides;
}

Register register_for(const FieldType& type, ir::Layout layout) {
  Register reg{type.element, concatenate(type.tensor, type.grid)};
  reg.is_dense = layout != ir::Layout::Padded && reg.pitch() != reg.row_length();
  if (layout == ir::Layout::Interleaved && type.grid.count() > 1) reg.interleaved = type.tensor.count();
  return reg;
}

}  // namespace pinion::kernels
