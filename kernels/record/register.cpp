#include "record/register.hpp"

#include "ir/integers.hpp"

namespace pinion::kernels {

std::int64_t Register::pitch() const {
  const std::int64_t length = row_length();
  if (row_count() == 1) return length;
  // Under 4% of padding keeps a double-buffered state within 2.1 times its size.
  for (const std::int64_t alignment : {32, 16, 8, 4}) {
    if ((round_up(length, alignment) - length) * 25 <= length) return round_up(length, alignment);
  }
  return length;
}

std::vector<std::int64_t> Register::strides() const {
  std::vector<std::int64_t> strides(extents.rank());
  std::int64_t stride = 1;
  for (std::size_t axis = strides.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= axis + 1 == strides.size() ? pitch() : extents[axis];
  }
  return strides;
}

}  // namespace pinion::kernels
