pinion_room(pinion_runtime USES pinion_plan LIBRARIES OpenCL::OpenCL PkgConfig::xxhash Threads::Threads SOURCES
  atomic_file.cpp binary_cache.cpp devices.cpp executor.cpp live_objects.cpp opencl.cpp programs.cpp transfer.cpp)
