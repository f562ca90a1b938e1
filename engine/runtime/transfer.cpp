#include "transfer.hpp"

#include <algorithm>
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
  const auto transpose = size_of(array.element()) == 4 ? transpose_items<4> : transpose_items<8>;
  return Array::filled_by(array.type(), [&](std::span<std::byte> to) {
    transpose(array.bytes().data(), to.data(), rows, columns);
  });
}

struct Rows {
  explicit Rows(const FieldType& type) {
    const kernels::Register reg = kernels::register_for(type);
    region = {reg.row_length() * size_of(type.element), static_cast<std::size_t>(reg.row_count()), 1};
    pitch = reg.pitch() * size_of(type.element);
  }
  bool are_padded() const { return pitch != region[0]; }

  std::array<std::size_t, 3> region{};
  std::size_t pitch;
};

constexpr std::array<std::size_t, 3> origin{};

}  // namespace

void copy_to_device(const cl::CommandQueue& queue, const cl::Buffer& buffer, const Array& array) {
  const Array planar = transposed(array, array.grid().count());
  const std::span<const std::byte> bytes = planar.bytes();
  if (const Rows rows(array.type()); rows.are_padded()) {
    queue.enqueueWriteBufferRect(buffer, CL_TRUE, origin, origin, rows.region, rows.pitch, 0, 0, 0,
                                 bytes.data());
  } else {
    queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data());
  }
}

Array copy_from_device(const cl::CommandQueue& queue, const cl::Buffer& buffer, const FieldType& type) {
  const Array planar = Array::filled_by(type, [&](std::span<std::byte> bytes) {
    if (const Rows rows(type); rows.are_padded()) {
      queue.enqueueReadBufferRect(buffer, CL_TRUE, origin, origin, rows.region, rows.pitch, 0, 0, 0,
                                  bytes.data());
    } else {
      queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data());
    }
  });
  return transposed(planar, type.tensor.count());
}

}  // namespace pinion::runtime
