pinion_room(pinion_runtime USES pinion_graph SOURCES atomic_file.cpp)
