#include "transfer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "record/register.hpp"

namespace pinion::runtime {
namespace {

template <std::size_t Size>
void transpose_items(const std::byte* from, std::byte* to, std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t block = 64;  // Keeps both sides in the cache.
  for (std::int64_t top = 0; top < rows; top += block) {
    for (std::int64_t left = 0; left < columns; left += block) {
      for (std::int64_t row = top; row < std::min(rows, top + block); ++row) {
        for (std::int64_t column = left; column < std::min(columns, left + block); ++column) {
          std::memcpy(to + (column * rows + row) * Size, from + (row * columns + column) * Size, Size);
        }
      }
    }
  }
}

/// The array's numbers, seen as a matrix of `rows` rows, transposed.
Array transposed(const Array& array, std::int64_t rows) {
  const std::int64_t columns = array.type().count() / rows;
  if (rows == 1 || columns == 1) return array;
  constexpr std::array by_size = {transpose_items<1>, transpose_items<2>, transpose_items<4>,
                                  transpose_items<8>};
  const auto transpose = by_size.at(std::countr_zero(size_of(array.element())));
  return ir::make_array(array.type(), [&](std::span<std::byte> to) {
    transpose(array.bytes().data(), to.data(), rows, columns);
  });
}

struct Rows {
  explicit Rows(const kernels::Register& reg) {
    region = {reg.row_length() * size_of(reg.element), static_cast<std::size_t>(reg.row_count()), 1};
    pitch = reg.pitch() * size_of(reg.element);
  }
  bool are_padded() const { return pitch != region[0]; }

  std::array<std::size_t, 3> region{};
  std::size_t pitch;
};

constexpr std::array<std::size_t, 3> origin{};

}  // namespace

void copy_to_device(const cl::CommandQueue& queue, const cl::Buffer& buffer, const ir::Node& node,
                    const Array& array) {
  const kernels::Register reg = kernels::register_for(node);
  const Array planar = reg.interleaved > 1 ? array : transposed(array, array.grid().count());
  const std::span<const std::byte> bytes = planar.bytes();
  if (const Rows rows(reg); rows.are_padded()) {
    queue.enqueueWriteBufferRect(buffer, CL_TRUE, origin, origin, rows.region, rows.pitch, 0, 0, 0,
                                 bytes.data());
  } else {
    queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data());
  }
}

Array copy_from_device(const cl::CommandQueue& queue, const cl::Buffer& buffer, const ir::Node& node) {
  const kernels::Register reg = kernels::register_for(node);
  const Array planar = ir::make_array(node.type, [&](std::span<std::byte> bytes) {
    if (const Rows rows(reg); rows.are_padded()) {
      queue.enqueueReadBufferRect(buffer, CL_TRUE, origin, origin, rows.region, rows.pitch, 0, 0, 0,
                                  bytes.data());
    } else {
      queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data());
    }
  });
  return reg.interleaved > 1 ? planar : transposed(planar, node.type.tensor.count());
}

}  // namespace pinion::runtime
