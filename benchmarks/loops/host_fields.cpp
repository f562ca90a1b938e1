#include "loops/host_fields.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace pinion::bench {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t cache_line = 64;

}  // namespace

void HostFields::load(int field, const Array& values) {
  const std::span<const std::byte> from = values.bytes();
  auto* to = static_cast<std::byte*>(reserve(now_[field], from.size()));
  // In parallel, so that each page lies near the core that will use it.
#pragma omp parallel for
  for (std::size_t at = 0; at < from.size(); at += page)
    std::copy_n(&from[at], std::min(page, from.size() - at), to + at);
}

void* HostFields::reserve(Buffer& buffer, std::size_t bytes) {
  if (buffer.memory) return buffer.first;
  // Fields that start at the same place in a page would compete for the same sets of the cache.
  const std::size_t stagger = buffers_++ * 5 * cache_line % page;
  std::size_t room = bytes + 2 * page;
  buffer.memory = std::make_unique_for_overwrite<std::byte[]>(room);
  void* start = buffer.memory.get();
  std::align(page, bytes + stagger, start, room);
#ifdef MADV_HUGEPAGE
  madvise(start, bytes, MADV_HUGEPAGE);
#endif
  return buffer.first = static_cast<std::byte*>(start) + stagger;
}

}  // namespace pinion::bench
