add_subdirectory(plan)
add_subdirectory(compiler)
add_subdirectory(runtime)
pinion_room(pinion_engine USES pinion_compiler pinion_runtime LIBRARIES Threads::Threads
  SOURCES explain.cpp instance.cpp machine.cpp runner.cpp)
