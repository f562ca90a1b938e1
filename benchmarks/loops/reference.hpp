#pragma once

#include <string>

#include "loops/host_fields.hpp"

namespace pinion::bench {

/// A model's hand-written loop.
struct Reference {
  void (*step)(HostFields& fields);
  bool gives_same_bits = true;
  bool is_peer = true;  ///< Whether it is written for speed.

  void run(HostFields& fields, int steps) const {
    for (; steps > 0; --steps, ++fields.step) step(fields);
  }
};

Reference reference_for(const std::string& model);

}  // namespace pinion::bench
