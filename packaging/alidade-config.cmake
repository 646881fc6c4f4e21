# find_package(alidade) gives:
#   alidade::alidade      the library and its C headers
#   alidade::abi          the C headers alone, for a plugin in C
#   alidade::sdk          the C++ headers, with Eigen where it is found
#   alidade_add_plugin()  see AlidadePlugin.cmake
include(${CMAKE_CURRENT_LIST_DIR}/AlidadePlugin.cmake)
if(TARGET alidade::alidade)
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/alidade-targets.cmake)

# Only <alidade/eigen.hpp> needs it.
find_package(Eigen3 3.4 QUIET NO_MODULE)
if(Eigen3_FOUND)
  target_link_libraries(alidade::sdk INTERFACE Eigen3::Eigen)
endif()
