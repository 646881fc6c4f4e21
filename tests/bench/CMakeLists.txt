add_library(bench_problems STATIC problems.cpp)
target_link_libraries(bench_problems PUBLIC scenes)

add_executable(bench_solve solve.cpp)
target_link_libraries(bench_solve PRIVATE bench_problems)

find_package(Ceres 2.1 QUIET)
if(Ceres_FOUND)
  add_executable(bench_ceres EXCLUDE_FROM_ALL ceres.cpp)
  target_link_libraries(bench_ceres PRIVATE bench_problems Ceres::ceres)
  # The peer's functor gets all that this processor has.
  target_compile_options(bench_ceres PRIVATE -march=native)
endif()
