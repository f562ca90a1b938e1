#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <pinion/array.hpp>

namespace pinion::bench {

/// What a hand-written loop works on: a model's inputs, by their numbers, and room for its work.
class HostFields {
 public:
  HostFields(Shape grid, Border border) : grid(std::move(grid)), border(border) {}

  void load(int field, const Array& values);

  template <class T = float>
  T* now(int field) const {
    return static_cast<T*>(now_.at(field).first);
  }
  /// Uninitialised at its first use. Later uses of a number must not ask for more.
  template <class T = float>
  T* spare(int number, std::int64_t count = 0) {
    return static_cast<T*>(reserve(spare_[number], sizeof(T) * (count > 0 ? count : grid.count())));
  }
  /// The spare of the same number becomes the field.
  void advance(int field) { std::swap(now_.at(field), spare_.at(field)); }
  void swap(int a, int b) { std::swap(now_.at(a), now_.at(b)); }

  const Shape grid;
  const Border border;
  int step = 0;
  double carried = 0;  ///< A sum that one step leaves for the next.

 private:
  struct Buffer {
    std::unique_ptr<std::byte[]> memory;
    void* first = nullptr;
  };

  void* reserve(Buffer& buffer, std::size_t bytes);

  std::map<int, Buffer> now_, spare_;
  std::size_t buffers_ = 0;
};

}  // namespace pinion::bench
