add_subdirectory(formats)
pinion_room(pinion_serialization USES pinion_engine pinion_formats LIBRARIES cereal::cereal PkgConfig::xxhash SOURCES
  blocks.cpp checkpoint.cpp encoding.cpp)
target_compile_definitions(pinion_serialization PRIVATE PINION_RELEASE="${PROJECT_VERSION}")
