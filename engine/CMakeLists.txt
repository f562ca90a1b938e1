add_subdirectory(plan)
add_subdirectory(compiler)
add_subdirectory(runtime)
pinion_room(pinion_engine USES pinion_compiler pinion_runtime LIBRARIES nlohmann_json::nlohmann_json Threads::Threads
  SOURCES explain.cpp instance.cpp machine.cpp runner.cpp
  profiling/chrome_trace.cpp profiling/profile.cpp profiling/table.cpp
  tuning/budget.cpp tuning/candidates.cpp tuning/findings.cpp tuning/search.cpp tuning/tuner.cpp)
