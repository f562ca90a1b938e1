set(operators
  ops/conversion.cpp ops/convolution.cpp ops/cumsum.cpp ops/differences.cpp ops/frames.cpp ops/indexing.cpp
  ops/matrices.cpp ops/morphology.cpp ops/noise.cpp ops/opencl_kernel.cpp ops/packing.cpp ops/pointwise.cpp
  ops/position.cpp ops/products.cpp ops/reduction.cpp ops/resampling.cpp ops/scatter.cpp ops/shape.cpp
  ops/smoothing.cpp ops/spectral.cpp ops/support/call.cpp ops/support/fold.cpp ops/support/median.cpp
  ops/support/point.cpp ops/support/promotion.cpp ops/support/spectral_filter.cpp ops/support/window.cpp)
pinion_room(pinion_graph SOURCES ${operators}
  array.cpp field_type.cpp graph.cpp names.cpp interpreter/evaluator.cpp interpreter/interpreter.cpp
  interpreter/routines.cpp ir/arithmetic.cpp ir/builder.cpp ir/check_expression.cpp ir/check_graph.cpp
  ir/contraction.cpp ir/dataflow.cpp ir/elements.cpp ir/expression.cpp ir/filters.cpp ir/limits.cpp
  ir/ranges.cpp ports/declaration.cpp ports/frame.cpp ports/timeline.cpp)
# They run once, as a graph is built, so more optimisation would only slow Pinion's own build.
set_source_files_properties(${operators} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
