add_library(bench_problems STATIC problems.cpp)
target_link_libraries(bench_problems PUBLIC scenes)

foreach(name cloud_files solve pose_graphs)
  add_executable(bench_${name} ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE bench_problems)
endforeach()

add_executable(bench_features features.cpp)
target_link_libraries(bench_features PRIVATE bench_problems Eigen3::Eigen)
add_dependencies(bench_features outside shipped_plugins)

add_library(bench_workloads STATIC images.cpp workloads.cpp)
target_link_libraries(bench_workloads PUBLIC bench_problems)

add_executable(bench_matching matching.cpp)
target_link_libraries(bench_matching PRIVATE bench_workloads)
add_dependencies(bench_matching distances shipped_plugins)

add_executable(bench_dot dot.cpp)
target_link_libraries(bench_dot PRIVATE bench_workloads)
add_dependencies(bench_dot reductions)
if(ALIDADE_CUDA)
  target_compile_definitions(bench_dot PRIVATE WITH_CUDA)
  target_link_libraries(bench_dot PRIVATE CUDA::cudart_static)
endif()
if(OPENCV_INCLUDE_DIR AND OPENCV_CORE_LIBRARY)
  add_executable(bench_dot_opencv EXCLUDE_FROM_ALL dot.cpp)
  target_compile_definitions(bench_dot_opencv PRIVATE WITH_OPENCV)
  target_include_directories(bench_dot_opencv SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
  target_link_libraries(bench_dot_opencv PRIVATE bench_workloads ${OPENCV_CORE_LIBRARY})
  add_dependencies(bench_dot_opencv reductions)
endif()

add_executable(bench_filters filters.cpp)
target_link_libraries(bench_filters PRIVATE bench_workloads)
add_dependencies(bench_filters shipped_plugins)

add_executable(bench_registration registration.cpp)
target_link_libraries(bench_registration PRIVATE bench_workloads Eigen3::Eigen)
add_dependencies(bench_registration shipped_plugins)

if(TARGET pcl_peer)
  add_executable(bench_pcl pcl.cpp)
  target_link_libraries(bench_pcl PRIVATE bench_workloads pcl_peer Eigen3::Eigen)
  add_dependencies(bench_pcl shipped_plugins)
endif()

find_package(Ceres 2.1 QUIET)
if(Ceres_FOUND)
  foreach(name ceres ceres_pose_graphs)
    add_executable(bench_${name} EXCLUDE_FROM_ALL ${name}.cpp)
    target_link_libraries(bench_${name} PRIVATE bench_problems Ceres::ceres)
    # The peer's functor gets all that this processor has. GCC 12 warns of its own AVX-512 header.
    target_compile_options(bench_${name} PRIVATE -march=native -Wno-maybe-uninitialized)
  endforeach()
endif()

find_package(OpenMP QUIET COMPONENTS CXX)
find_package(faiss QUIET)
if(OPENCV_INCLUDE_DIR AND OPENCV_FEATURES2D_LIBRARY AND OpenMP_FOUND AND faiss_FOUND)
  add_executable(bench_matching_peers EXCLUDE_FROM_ALL
    matching_faiss.cpp matching_opencv.cpp matching_peers.cpp)
  target_include_directories(bench_matching_peers SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
  target_link_libraries(bench_matching_peers PRIVATE
    bench_workloads faiss openblas OpenMP::OpenMP_CXX
    ${OPENCV_FEATURES2D_LIBRARY} ${OPENCV_CORE_LIBRARY})
  add_dependencies(bench_matching_peers shipped_plugins)
endif()
