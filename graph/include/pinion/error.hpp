#pragma once

#include <stdexcept>

namespace pinion {

/// The base of everything Pinion throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An operator was given fields or arguments that it cannot take.
class TypeError : public Error {
 public:
  using Error::Error;
};

/// The caller's file and line, captured by a defaulted argument.
struct Location {
  // The builtins work on compilers that lack std::source_location, such as Debian 12's clang.
  explicit Location(const char* file_name = __builtin_FILE(), unsigned line_number = __builtin_LINE())
      : file(file_name), line(line_number) {}

  const char* file;
  unsigned line;
};

}  // namespace pinion
