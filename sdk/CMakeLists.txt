include(cmake/AlidadePlugin.cmake)

add_library(alidade_sdk INTERFACE)
add_library(alidade::sdk ALIAS alidade_sdk)
target_include_directories(alidade_sdk INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(alidade_sdk INTERFACE alidade::abi)
target_compile_features(alidade_sdk INTERFACE cxx_std_20)

# Eigen needs the first two. Without the third, a functor that calls host-only code compiles and
# returns nonsense.
set(cuda_options
  --expt-relaxed-constexpr -diag-suppress=20012 -Werror=cross-execution-space-call)
target_compile_options(alidade_sdk INTERFACE
  "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;${cuda_options}>")
