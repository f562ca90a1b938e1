pinion_test(formats_tests SOURCES npy_test.cpp png_test.cpp)
target_link_libraries(formats_tests PRIVATE PNG::PNG)
target_compile_options(formats_tests PRIVATE -O0)  # The time goes into the library.
