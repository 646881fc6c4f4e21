# A third party's project, as the manual describes it.
cmake_minimum_required(VERSION 3.25)
project(acme LANGUAGES CXX)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
endif()

add_subdirectory(../../../sdk alidade)
alidade_add_plugin(acme ../../../sdk/examples/range_plugin.cpp)
