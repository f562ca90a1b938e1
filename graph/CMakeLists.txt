pinion_room(pinion_graph SOURCES
  array.cpp field_type.cpp graph.cpp interpreter.cpp
  ir/arithmetic.cpp ir/builder.cpp ir/check.cpp ir/contraction.cpp ir/dataflow.cpp ir/expression.cpp ir/limits.cpp
  ir/ranges.cpp
  ops/call.cpp ops/neighbourhood.cpp ops/pointwise.cpp ops/reduction.cpp ops/tensor.cpp)
