#pragma once

#include "pinion/error.hpp"

namespace pinion::app {

/// The command line is wrong, whatever the files and devices are like.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace pinion::app
