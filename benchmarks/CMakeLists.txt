find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED)

add_executable(pinion-bench main.cpp measure.cpp measure_operator.cpp models.cpp openmp_loops.cpp operators.cpp workloads.cpp)
pinion_settings(pinion-bench)
target_link_libraries(pinion-bench PRIVATE Pinion::pinion CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
                      OpenMP::OpenMP_CXX)

set(PINION_PEER_FLAGS "-O3;-march=native" CACHE STRING "Compiler flags of the OpenMP loops in pinion-bench")
set_source_files_properties(openmp_loops.cpp PROPERTIES COMPILE_OPTIONS "${PINION_PEER_FLAGS}")
