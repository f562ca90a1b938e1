find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED)
# Static where possible, so that the program can be copied to a machine without FFTW.
find_library(FFTW_LIBRARY NAMES libfftw3f.a fftw3f REQUIRED)
find_library(FFTW_OPENMP_LIBRARY NAMES libfftw3f_omp.a fftw3f_omp REQUIRED)

set(loops loops/diffusion.cpp loops/images.cpp loops/lattice_boltzmann.cpp loops/lenia.cpp loops/waves.cpp)
add_executable(pinion-bench check.cpp main.cpp measure.cpp measure_operator.cpp models.cpp operators.cpp overheads.cpp
               passes.cpp report.cpp workloads.cpp loops/host_fields.cpp loops/reference.cpp ${loops})
pinion_settings(pinion-bench)
# The passes and the driver's launches are timed below the public API.
target_include_directories(pinion-bench PRIVATE . $<TARGET_PROPERTY:pinion_engine,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(pinion-bench PRIVATE Pinion::pinion CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
                      OpenCL::OpenCL ${FFTW_OPENMP_LIBRARY} ${FFTW_LIBRARY} OpenMP::OpenMP_CXX)

set(PINION_PEER_FLAGS "-O3;-march=native" CACHE STRING "Compiler flags of the OpenMP loops in pinion-bench")
# A square root that may set errno is not vectorised.
set_source_files_properties(${loops} PROPERTIES COMPILE_OPTIONS "${PINION_PEER_FLAGS};-fno-math-errno")
