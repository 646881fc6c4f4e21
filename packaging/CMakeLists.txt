# What is installed, and where. Each part finds the others by a relative path, so a prefix can move.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(module_directory ${CMAKE_INSTALL_LIBDIR}/alidade)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/alidade)

set_target_properties(alidade_abi PROPERTIES EXPORT_NAME abi)
set_target_properties(alidade_sdk PROPERTIES EXPORT_NAME sdk)
install(TARGETS alidade alidade_abi alidade_sdk EXPORT alidade-targets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ../abi/alidade ../sdk/alidade TYPE INCLUDE)

get_target_property(plugins shipped_plugins MANUALLY_ADDED_DEPENDENCIES)
install(TARGETS ${plugins} DESTINATION ${module_directory}/plugins-${ALIDADE_ABI_VERSION})

if(ALIDADE_CUDA)
  # The module opens cuBLAS and cuSOLVER by name, and a toolkit is often not on the loader's path.
  set_target_properties(alidade_cuda PROPERTIES INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
  install(TARGETS alidade_cuda DESTINATION ${module_directory})
endif()

# A system package defines it as empty, since its library is on the loader's path.
if(NOT DEFINED CMAKE_INSTALL_RPATH)
  file(RELATIVE_PATH library_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(alidade_cli PROPERTIES INSTALL_RPATH $ORIGIN/${library_from_command})
endif()
install(TARGETS alidade_cli)
install(FILES alidade.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash RENAME alidade
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

write_basic_package_version_file(alidade-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT alidade-targets NAMESPACE alidade:: DESTINATION ${package_directory})
configure_file(alidade-config.cmake.in alidade-config.cmake @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/alidade-config.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/alidade-config-version.cmake DESTINATION ${package_directory})
install(DIRECTORY ../sdk/cmake/ DESTINATION ${package_directory})

file(RELATIVE_PATH headers_from_library
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(alidade.pc.in alidade.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/alidade.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES ../LICENSE ../README.md debian/copyright TYPE DOC)
install(DIRECTORY ../docs TYPE DOC)
install(DIRECTORY ../sdk/examples DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN CMakeLists.txt EXCLUDE)
