pinion_room(pinion_compiler USES pinion_plan LIBRARIES Boost::headers SOURCES
  compilation.cpp compiler.cpp dependencies.cpp dot.cpp
  passes/buffer_reuse.cpp passes/cpu_costs.cpp passes/gpu_costs.cpp passes/group_kernel.cpp passes/grouping.cpp passes/hoisting.cpp
  passes/partition.cpp passes/scheduling.cpp passes/simplify.cpp passes/stencil_kernel.cpp passes/time_fusion.cpp
  passes/workload.cpp)
