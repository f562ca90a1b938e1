add_executable(resume_checkpoint resume_checkpoint.cpp)
pinion_settings(resume_checkpoint)
target_link_libraries(resume_checkpoint PRIVATE Pinion::pinion)

pinion_test(checkpoint_tests USES pinion_serialization
            SOURCES binding_test.cpp damage_test.cpp resume_test.cpp $<TARGET_OBJECTS:random_graph>)
target_link_libraries(checkpoint_tests PRIVATE cereal::cereal)
add_dependencies(checkpoint_tests resume_checkpoint)
foreach(fixture version-1.pinion version-2.pinion)
  configure_file(${fixture} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${fixture} COPYONLY)
endforeach()
