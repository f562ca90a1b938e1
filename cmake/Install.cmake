# The library, find_package(Pinion) and pinion.pc. Each room installs its own public headers.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Pinion)
install(TARGETS pinion EXPORT PinionTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT PinionTargets NAMESPACE Pinion:: DESTINATION ${package_folder})
write_basic_package_version_file(PinionConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/PinionConfig.cmake ${PROJECT_BINARY_DIR}/PinionConfigVersion.cmake
        DESTINATION ${package_folder})

# pinion.pc finds the prefix from its own place, so it stays right after --prefix or a move.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE prefix_from_pkgconfig)
cmake_path(APPEND pkgconfig_libdir "\${prefix}" ${CMAKE_INSTALL_LIBDIR})
cmake_path(APPEND pkgconfig_includedir "\${prefix}" ${CMAKE_INSTALL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/pinion.pc.in pinion.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/pinion.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
