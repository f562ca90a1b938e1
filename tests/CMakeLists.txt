find_package(GTest REQUIRED)

# A GoogleTest program, run by CTest as one test so that its cases share the driver's start-up.
function(pinion_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;USES" ${ARGN})
  add_executable(${name} ${TEST_SOURCES})
  pinion_settings(${name})
  target_compile_options(${name} PRIVATE -O1)  # Quicker to build; the time goes into the library and the driver.
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE Pinion::pinion fmt::fmt GTest::gtest_main GTest::gmock)
  foreach(room IN LISTS TEST_USES)  # For tests of a room's internal headers.
    target_include_directories(${name} PRIVATE $<TARGET_PROPERTY:${room},INTERFACE_INCLUDE_DIRECTORIES>)
  endforeach()
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200 ENVIRONMENT PINION_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)
endfunction()

add_subdirectory(graph)
add_subdirectory(operators)
add_subdirectory(engine)
add_subdirectory(serialization)
add_subdirectory(formats)
add_subdirectory(docs)
if(PINION_BUILD_APPS)
  add_subdirectory(apps)
  add_subdirectory(package)
endif()
