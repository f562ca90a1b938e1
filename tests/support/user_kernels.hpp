#pragma once

#include <string>

#include "pinion/ops.hpp"

namespace pinion::testing {

/// y = x + 1 on 64 numbers. `detour` iterations of useless work make it slow.
inline KernelVariant increment(const std::string& name, int detour) {
  return {name,
          "kernel void " + name +
              "(global const float* x, global float* y) {\n"
              "  volatile float one = 1;\n"
              "  for (int k = 0; k < " +
              std::to_string(detour) +
              "; ++k) one = one * one;\n"
              "  y[get_global_id(0)] = x[get_global_id(0)] + one;\n"
              "}",
          {64}};
}

}  // namespace pinion::testing
