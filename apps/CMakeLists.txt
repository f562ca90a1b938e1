find_package(CLI11 REQUIRED)

add_executable(pinion_command
  arguments.cpp machines.cpp main.cpp picture.cpp progress.cpp room_to_save.cpp stepping.cpp
  commands/devices.cpp commands/export.cpp commands/inspect.cpp commands/profile.cpp commands/resume.cpp
  commands/run.cpp
  models/cavity.cpp models/gray_scott.cpp models/harris.cpp models/heat.cpp models/lenia.cpp models/life.cpp
  models/optical_flow.cpp models/poisson.cpp models/scenery.cpp models/tv_denoise.cpp models/wave3d.cpp)
pinion_settings(pinion_command)
set_target_properties(pinion_command PROPERTIES OUTPUT_NAME pinion)
target_compile_definitions(pinion_command PRIVATE PINION_VERSION="${PROJECT_VERSION}")
target_include_directories(pinion_command PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(pinion_command PRIVATE Pinion::pinion CLI11::CLI11 fmt::fmt)
install(TARGETS pinion_command)
