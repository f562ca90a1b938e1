#pragma once

#include <fmt/format.h>

#include <utility>

#include "pinion/error.hpp"

namespace pinion {

template <class Kind = Error, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Kind(fmt::format(message, std::forward<Args>(args)...));
}

/// For checks of data that may come from a file.
inline void require(bool holds, const char* fault) {
  if (!holds) throw Error(fault);
}

}  // namespace pinion
