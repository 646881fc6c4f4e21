cmake_minimum_required(VERSION 3.25)
project(alidade VERSION 0.1.0 LANGUAGES C CXX)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  set(cuda_found ON)
else()
  set(cuda_found OFF)
endif()
option(ALIDADE_CUDA "Build the CUDA back end and the plugins' CUDA kernels" ${cuda_found})
option(ALIDADE_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(ALIDADE_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

if(ALIDADE_CUDA)
  # Real code for every generation that CUDA 13 serves, and PTX for later ones.
  set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;86-real;89-real;90-real;100-real;120"
      CACHE STRING "CUDA architectures")
  enable_language(CUDA)
  find_package(CUDAToolkit 13 REQUIRED)
else()
  message(STATUS "Building for the CPU only")
endif()

set(warnings -Wall -Wextra -Wshadow)
list(JOIN warnings "," nvcc_host_warnings)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:${warnings};-Wpedantic>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${nvcc_host_warnings}>")
set(CMAKE_COMPILE_WARNING_AS_ERROR ${ALIDADE_WERROR})

# The build tree has the installed layout, so the library finds its modules the same way in both.
file(STRINGS abi/alidade/version.h ALIDADE_ABI_VERSION REGEX "^#define ALIDADE_ABI_VERSION")
string(REGEX MATCH "[0-9]+" ALIDADE_ABI_VERSION "${ALIDADE_ABI_VERSION}")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(ALIDADE_MODULE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/alidade)
set(ALIDADE_PLUGIN_DIRECTORY ${ALIDADE_MODULE_DIRECTORY}/plugins-${ALIDADE_ABI_VERSION})

add_subdirectory(sdk)
add_subdirectory(plugins)
add_subdirectory(host)
add_subdirectory(packaging)
if(ALIDADE_TESTS)
  enable_testing()
  add_subdirectory(sdk/examples)
  add_subdirectory(tests)
endif()
