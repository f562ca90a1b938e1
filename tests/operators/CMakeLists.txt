find_package(nlohmann_json REQUIRED)
# The system's own comes first, since the NumPy and SciPy of scripts/setup.sh are installed for that one.
find_program(PINION_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

# Code that links the graph room alone. The time goes into the library, so it is not optimised.
function(pinion_interpreter_only target)
  pinion_settings(${target})
  target_compile_options(${target} PRIVATE -O0)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE pinion_graph ${ARGN})
endfunction()

add_library(operator_cases OBJECT
  case_list.cpp cases.cpp conversion_cases.cpp convolution_cases.cpp filter_cases.cpp indexing_cases.cpp
  linear_algebra_cases.cpp pointwise_cases.cpp reduction_cases.cpp resampling_cases.cpp shape_cases.cpp
  spectral_cases.cpp)
pinion_interpreter_only(operator_cases)

add_executable(operator_results write_results.cpp)
pinion_interpreter_only(operator_results operator_cases nlohmann_json::nlohmann_json)
add_test(NAME operator_references
         COMMAND ${PINION_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_references.py $<TARGET_FILE:operator_results>)

add_executable(operator_misuse_tests misuse_of_filters_test.cpp)
pinion_interpreter_only(operator_misuse_tests GTest::gtest_main GTest::gmock)
add_test(NAME operator_misuse_tests COMMAND operator_misuse_tests)

pinion_test(operator_tests SOURCES device_test.cpp sources_on_device_test.cpp $<TARGET_OBJECTS:operator_cases>)
add_test(NAME operator_tests_2 COMMAND operator_tests)
set(shard 0)
foreach(test operator_tests operator_tests_2)
  set_tests_properties(${test} PROPERTIES TIMEOUT 1200 ENVIRONMENT
    "PINION_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache;GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
  math(EXPR shard "${shard} + 1")
endforeach()
