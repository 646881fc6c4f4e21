find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt 9 REQUIRED)

add_subdirectory(scenes)
add_subdirectory(bench)
