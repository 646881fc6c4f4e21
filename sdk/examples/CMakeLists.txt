foreach(name match solve)
  add_executable(example_${name} ${name}.c)
  target_link_libraries(example_${name} PRIVATE alidade::alidade)
endforeach()

add_executable(example_lidar_loop
  lidar_loop/main.cpp lidar_loop/mapper.cpp lidar_loop/simulation.cpp)
target_link_libraries(example_lidar_loop PRIVATE alidade::alidade alidade::sdk)

add_executable(example_visual_inertial
  visual_inertial/estimator.cpp visual_inertial/main.cpp visual_inertial/simulation.cpp)
target_link_libraries(example_visual_inertial PRIVATE alidade::alidade alidade::sdk)

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/examples)
alidade_add_plugin(acme range_plugin.cpp)
