set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${ALIDADE_PLUGIN_DIRECTORY})

add_custom_target(shipped_plugins)

# Builds the sources in the folder NAME as a plugin that ships with the library.
function(add_shipped_plugin name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  alidade_add_plugin(${name} ${sources})
  add_dependencies(shipped_plugins ${name})
endfunction()

add_shipped_plugin(bal)
add_shipped_plugin(cameras)
add_shipped_plugin(chordal)
add_shipped_plugin(filters)
add_shipped_plugin(icp)
add_shipped_plugin(imu)
add_shipped_plugin(losses)
add_shipped_plugin(manifolds)
add_shipped_plugin(metrics)
add_shipped_plugin(neighbours)
add_shipped_plugin(reductions)
add_shipped_plugin(slam)

if(ALIDADE_CUDA)
  target_sources(metrics PRIVATE metrics/tensor.cu)
endif()
# nvcc has no use for the CPU's intrinsics.
set_source_files_properties(metrics/x86_hamming.cpp metrics/x86_l2.cpp reductions/x86_dot.cpp
  PROPERTIES LANGUAGE CXX)

# An initialiser has no device code.
set_source_files_properties(chordal/plugin.cpp PROPERTIES LANGUAGE CXX)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
target_link_libraries(chordal PRIVATE Eigen3::Eigen)
target_compile_definitions(chordal PRIVATE EIGEN_MPL2_ONLY)
