pinion_test(graph_tests SOURCES
  array_test.cpp broadcast_test.cpp contraction_test.cpp element_test.cpp misuse_test.cpp neighbourhood_test.cpp
  noise_test.cpp pointwise_test.cpp reduction_test.cpp source_test.cpp time_test.cpp
  type_error_test.cpp user_code_test.cpp)
# Linking this room alone proves that graphs and the interpreter need no OpenCL.
set_property(TARGET graph_tests PROPERTY LINK_LIBRARIES pinion_graph GTest::gtest_main GTest::gmock)
# The time goes into the library, so optimising the tests would only slow their build.
target_compile_options(graph_tests PRIVATE -O0)
