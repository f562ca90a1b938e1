pinion_test(apps_tests SOURCES cavity_test.cpp checkpoint_test.cpp command.cpp command_line_test.cpp
            image_models_test.cpp models_test.cpp profile_test.cpp progress_test.cpp simulations_test.cpp)
add_dependencies(apps_tests pinion_command)
target_compile_options(apps_tests PRIVATE -O0)  # The time goes into the command.
