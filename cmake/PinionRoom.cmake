# Compiler settings for all of Pinion's own code.
function(pinion_settings target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                         $<$<BOOL:${PINION_WERROR}>:-Werror>
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>  # GCC 12 misreads std::string.
                         -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=
                         -ffp-contract=off)  # The host must round as the devices do.
endfunction()

# One room of the library. It sees only the headers of the rooms that it USES, so a wrong include fails to build.
# Its folder is the include path of its internal headers, and include/ holds its public ones.
function(pinion_room name)
  cmake_parse_arguments(ROOM "" "" "SOURCES;USES;LIBRARIES" ${ARGN})
  add_library(${name} OBJECT ${ROOM_SOURCES})
  pinion_settings(${name})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ROOM_USES} fmt::fmt PRIVATE ${ROOM_LIBRARIES})
  target_sources(pinion PRIVATE $<TARGET_OBJECTS:${name}>)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(pinion PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
    install(DIRECTORY include/ TYPE INCLUDE)
  endif()
endfunction()
