add_library(bench_problems STATIC problems.cpp)
target_link_libraries(bench_problems PUBLIC scenes)

foreach(name solve pose_graphs)
  add_executable(bench_${name} ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE bench_problems)
endforeach()

add_executable(bench_features features.cpp)
target_link_libraries(bench_features PRIVATE bench_problems Eigen3::Eigen)
add_dependencies(bench_features outside shipped_plugins)

find_package(Ceres 2.1 QUIET)
if(Ceres_FOUND)
  foreach(name ceres ceres_pose_graphs)
    add_executable(bench_${name} EXCLUDE_FROM_ALL ${name}.cpp)
    target_link_libraries(bench_${name} PRIVATE bench_problems Ceres::ceres)
    # The peer's functor gets all that this processor has. GCC 12 warns of its own AVX-512 header.
    target_compile_options(bench_${name} PRIVATE -march=native -Wno-maybe-uninitialized)
  endforeach()
endif()
