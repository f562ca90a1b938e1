add_test(NAME package_test
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build_outside.sh ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
set_property(TEST package_test PROPERTY ENVIRONMENT
             CMAKE=${CMAKE_COMMAND} CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS}"
             "CMAKE_GENERATOR=${CMAKE_GENERATOR}" PINION_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)

# Never built here: it gives clang-tidy and editors a compile command for the outside program.
add_library(package_outside OBJECT EXCLUDE_FROM_ALL outside/main.cpp)
pinion_settings(package_outside)
target_link_libraries(package_outside PRIVATE Pinion::pinion)
