find_package(Catch2 2.13 REQUIRED)
find_package(dlpack REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
# Debian has OpenCV's CMake files only in the package that brings every module.
find_path(OPENCV_INCLUDE_DIR opencv2/features2d/features2d.hpp PATH_SUFFIXES opencv4)
find_library(OPENCV_CORE_LIBRARY opencv_core)
find_library(OPENCV_FEATURES2D_LIBRARY opencv_features2d)

add_subdirectory(scenes)
add_subdirectory(plugins)

# PCL's own CMake files would also look for VTK, Qt and MPI.
find_path(PCL_INCLUDE_DIR pcl/pcl_config.h PATH_SUFFIXES pcl-1.13)
if(PCL_INCLUDE_DIR)
  add_library(pcl_peer STATIC oracles/pcl_peer.cpp)
  target_include_directories(pcl_peer SYSTEM PRIVATE ${PCL_INCLUDE_DIR})
  target_link_libraries(pcl_peer PUBLIC scenes PRIVATE
    Eigen3::Eigen pcl_common pcl_features pcl_filters pcl_io pcl_kdtree pcl_search)
  # GCC 12 warns of Eigen's loads.
  target_compile_options(pcl_peer PRIVATE -Wno-array-bounds)
endif()

add_subdirectory(bench)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC
  alidade_numerical scenes Catch2::Catch2WithMain dlpack::dlpack Eigen3::Eigen
  nlohmann_json::nlohmann_json)
# The tests spend their time in the library, and compile in half the time like this.
target_compile_options(test_support PUBLIC -O1)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
if(NOT ALIDADE_CUDA)
  list(FILTER test_sources EXCLUDE REGEX "/cuda_[a-z_]*test.cpp$")
endif()
add_executable(alidade_tests ${test_sources})
target_link_libraries(alidade_tests PRIVATE test_support)
add_dependencies(alidade_tests
  acme alidade_cli example_lidar_loop example_match example_solve example_visual_inertial test_plugins)
if(ALIDADE_CUDA)
  target_link_libraries(alidade_tests PRIVATE CUDA::cudart_static)
endif()

include(Catch)
# A test that has failed a check is no skip, whatever else it says.
set(skip SKIP_REGULAR_EXPRESSION "skipped:.*(All tests passed|assertions: - none -)")
catch_discover_tests(alidade_tests PROPERTIES ${skip})

# A program of its own, so that the others run where OpenCV is absent.
if(OPENCV_INCLUDE_DIR AND OPENCV_CORE_LIBRARY AND OPENCV_FEATURES2D_LIBRARY)
  add_executable(opencv_tests oracles/opencv.cpp oracles/opencv_dot.cpp)
  target_include_directories(opencv_tests SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
  target_link_libraries(opencv_tests PRIVATE
    test_support ${OPENCV_FEATURES2D_LIBRARY} ${OPENCV_CORE_LIBRARY})
  add_dependencies(opencv_tests outside shipped_plugins)
  catch_discover_tests(opencv_tests PROPERTIES ${skip})
else()
  add_test(NAME "Matches equal OpenCV's" COMMAND ${CMAKE_COMMAND} -E echo "skipped: no OpenCV")
  set_tests_properties("Matches equal OpenCV's" PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endif()

if(TARGET pcl_peer)
  add_executable(pcl_tests oracles/pcl_files.cpp oracles/pcl_filters.cpp oracles/pcl_neighbours.cpp)
  target_link_libraries(pcl_tests PRIVATE pcl_peer test_support)
  add_dependencies(pcl_tests outside shipped_plugins)
  catch_discover_tests(pcl_tests PROPERTIES ${skip})
else()
  add_test(NAME "Clouds equal PCL's" COMMAND ${CMAKE_COMMAND} -E echo "skipped: no PCL")
  set_tests_properties("Clouds equal PCL's" PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endif()

set(outside ${CMAKE_CURRENT_BINARY_DIR}/outside_project)
set(outside_name "A plugin builds in a project of its own, and loads")
add_test(NAME ${outside_name}
  COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/sdk/outside_project ${outside}
    --build-generator ${CMAKE_GENERATOR}
    --build-options $<$<BOOL:${ALIDADE_CUDA}>:-DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER}>
    --test-command $<TARGET_FILE:alidade_cli> plugins --plugin ${outside}/acme.so
  COMMAND_EXPAND_LISTS)
set_tests_properties(${outside_name} PROPERTIES
  PASS_REGULAR_EXPRESSION "acme.range on cpu$<$<BOOL:${ALIDADE_CUDA}>:, cuda>\n")

add_test(NAME "An installation serves other projects after it is moved"
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packaging/moved_install.sh ${PROJECT_BINARY_DIR}
    $<$<BOOL:${ALIDADE_CUDA}>:${CMAKE_CUDA_COMPILER}>
  COMMAND_EXPAND_LISTS)

# Each public header has to compile alone, as C99.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/abi
     ${PROJECT_SOURCE_DIR}/abi/*.h)
add_library(headers_alone OBJECT)
target_link_libraries(headers_alone PRIVATE alidade::abi)
foreach(header ${headers})
  file(CONFIGURE OUTPUT headers/${header}.c CONTENT "#include <${header}>\ntypedef int not_empty;\n")
  target_sources(headers_alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.c)
endforeach()
