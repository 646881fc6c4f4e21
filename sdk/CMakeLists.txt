# A plugin's project can add this folder alone, and then needs none of the host's libraries.
if(NOT TARGET alidade::abi)
  add_subdirectory(../abi abi)
endif()
include(cmake/AlidadePlugin.cmake)

add_library(alidade_sdk INTERFACE)
add_library(alidade::sdk ALIAS alidade_sdk)
target_include_directories(alidade_sdk INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(alidade_sdk INTERFACE alidade::abi)
target_compile_features(alidade_sdk INTERFACE cxx_std_20)

find_package(Eigen3 3.4 QUIET NO_MODULE)
if(Eigen3_FOUND)
  target_link_libraries(alidade_sdk INTERFACE $<BUILD_INTERFACE:Eigen3::Eigen>)
endif()

# CMake 3.25 does not know CUDA's C++20, so the flag is given as it is. Eigen needs the next two.
# Without the last, a functor that calls host-only code compiles and returns nonsense.
set(cuda_options
  -std=c++20 --expt-relaxed-constexpr -diag-suppress=20012 -Werror=cross-execution-space-call)
target_compile_options(alidade_sdk INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")
