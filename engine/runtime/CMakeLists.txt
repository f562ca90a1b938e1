pinion_room(pinion_runtime USES pinion_plan
  LIBRARIES OpenCL::OpenCL PkgConfig::clblast PkgConfig::xxhash Threads::Threads SOURCES
  atomic_file.cpp bandwidth.cpp binary_cache.cpp calls.cpp devices.cpp executor.cpp live_objects.cpp on_device.cpp
  on_device_timing.cpp opencl.cpp port_memory.cpp programs.cpp recorder.cpp stopwatch.cpp transfer.cpp user_kernel.cpp
  libraries/fft.cpp libraries/fft_filter.cpp libraries/fft_kernels.cpp
  libraries/gemm.cpp libraries/vkfft_plan.cpp)
target_include_directories(pinion_runtime SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
