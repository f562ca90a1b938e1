add_library(random_graph OBJECT ../support/random_families.cpp ../support/random_graph.cpp)
pinion_settings(random_graph)
target_compile_options(random_graph PRIVATE -O0)
target_include_directories(random_graph PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(random_graph PRIVATE Pinion::pinion GTest::gmock)

pinion_test(random_graph_tests SOURCES random_graph_test.cpp $<TARGET_OBJECTS:random_graph>)
pinion_test(engine_tests USES pinion_engine
            SOURCES fusion_test.cpp machine_test.cpp numerics_test.cpp pass_test.cpp runtime_test.cpp
                    spectral_filter_test.cpp)
pinion_test(host_tests SOURCES background_test.cpp port_test.cpp user_operator_test.cpp)
pinion_test(tuning_tests USES pinion_engine SOURCES profile_test.cpp tuner_test.cpp tuning_logic_test.cpp)
target_link_libraries(tuning_tests PRIVATE nlohmann_json::nlohmann_json)
pinion_test(schedule_tests USES pinion_engine SOURCES pipeline_test.cpp schedule_test.cpp $<TARGET_OBJECTS:random_graph>)

# Oclgrind exits with 0 whatever it finds, so its output decides. It misreads some optimised vector code.
find_program(OCLGRIND oclgrind REQUIRED)
set(under_oclgrind ${CMAKE_COMMAND} -E env PINION_CACHE_DIR= PINION_DEVICE=oclgrind
    ${OCLGRIND} --data-races --uniform-writes --check-api --max-errors 3
    --build-options -cl-opt-disable $<TARGET_FILE:schedule_tests>)
# It is too slow for large grids and for the streams' wide halos, so those have small tests of their own.
add_test(NAME oclgrind COMMAND ${under_oclgrind}
         --gtest_filter=-Canary.*:Families/*:*EachShapeWithLayers*:*EachShape.*/7:*EachShape.*/8)
set_tests_properties(oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "data race;Invalid;divergence;Oclgrind - ;FATAL;naligned")
add_test(NAME oclgrind_finds_a_race COMMAND ${under_oclgrind} --gtest_filter=Canary.*)
set_tests_properties(oclgrind_finds_a_race PROPERTIES PASS_REGULAR_EXPRESSION "data race")

pinion_test(library_wrapper_tests USES pinion_runtime SOURCES library_wrapper_test.cpp)
target_link_libraries(library_wrapper_tests PRIVATE OpenCL::OpenCL)
