pinion_room(pinion_formats USES pinion_runtime LIBRARIES PNG::PNG
            SOURCES input_file.cpp npy.cpp npy_header.cpp png_reading.cpp png_writing.cpp)
