add_executable(example_solve solve.c)
target_link_libraries(example_solve PRIVATE alidade::alidade)

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/examples)
alidade_add_plugin(acme range_plugin.cpp)
