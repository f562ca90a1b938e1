pinion_room(pinion_compiler USES pinion_plan LIBRARIES Boost::headers SOURCES
  compilation.cpp compiler.cpp dependencies.cpp dot.cpp
  costs/cpu_costs.cpp costs/gpu_costs.cpp costs/stream_costs.cpp costs/tile_costs.cpp costs/workload.cpp
  passes/buffer_reuse.cpp passes/carrying.cpp passes/group_kernel.cpp passes/grouping.cpp passes/hoisting.cpp
  passes/inliner.cpp passes/open_group.cpp passes/partition.cpp passes/pipelines.cpp passes/scheduling.cpp
  passes/simplify.cpp passes/stencil_kernel.cpp passes/time_fusion.cpp passes/tree_levels.cpp)
