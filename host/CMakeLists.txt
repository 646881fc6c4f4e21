find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(dlpack REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(FastFloat REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(liblzf REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(TBB REQUIRED)
# SuiteSparse 5 has no CMake package.
find_library(CAMD_LIBRARY camd REQUIRED)
find_path(CAMD_INCLUDE_DIR suitesparse/camd.h REQUIRED)

add_library(alidade_host_headers INTERFACE)
target_include_directories(alidade_host_headers INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(alidade_host_headers INTERFACE
  ALIDADE_RELEASE="${PROJECT_VERSION}" BOOST_DLL_USE_STD_FS)
target_link_libraries(alidade_host_headers INTERFACE
  alidade::sdk Boost::headers fmt::fmt ${CMAKE_DL_LIBS})

function(export_only target map)
  set(map ${CMAKE_CURRENT_SOURCE_DIR}/${map})
  target_link_options(${target} PRIVATE LINKER:--version-script=${map} LINKER:--no-undefined)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${map})
endfunction()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER library_sources EXCLUDE REGEX "^(cli|backend/cuda)/")
# The back ends and the sparse factorisation are tested apart from the C API too.
set(numerical "^(backend|linear/cholesky)/")
set(numerical_sources ${library_sources})
list(FILTER numerical_sources INCLUDE REGEX ${numerical})
list(FILTER library_sources EXCLUDE REGEX ${numerical})
add_library(alidade_numerical STATIC ${numerical_sources})
target_link_libraries(alidade_numerical PUBLIC alidade_host_headers PRIVATE ${CAMD_LIBRARY})
target_include_directories(alidade_numerical SYSTEM PRIVATE ${CAMD_INCLUDE_DIR})

# From Debian's sources: its shared library starts from an unset table, so its output can vary.
add_library(alidade_lzf STATIC)
target_link_libraries(alidade_lzf PRIVATE liblzf::embed)
target_compile_definitions(alidade_lzf PRIVATE INIT_HTAB=1 STRICT_ALIGN=1)
target_compile_options(alidade_lzf PRIVATE -w)

add_library(alidade SHARED ${library_sources})
add_library(alidade::alidade ALIAS alidade)
target_link_libraries(alidade PUBLIC alidade::abi PRIVATE alidade_lzf alidade_numerical)
foreach(target alidade alidade_numerical)
  target_link_libraries(${target}
    PRIVATE dlpack::dlpack Eigen3::Eigen FastFloat::fast_float TBB::tbb)
  target_compile_definitions(${target} PRIVATE EIGEN_MPL2_ONLY)
  target_compile_options(${target} PRIVATE -fno-math-errno -Wno-psabi)
endforeach()
set_target_properties(alidade PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${ALIDADE_ABI_VERSION})
export_only(alidade api/exports.map)

if(ALIDADE_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS backend/cuda/*.cpp backend/cuda/*.cu)
  add_library(alidade_cuda MODULE ${cuda_sources})
  target_link_libraries(alidade_cuda PRIVATE alidade_host_headers CUDA::toolkit)
  set_target_properties(alidade_cuda PROPERTIES
    PREFIX ""
    OUTPUT_NAME cuda
    LIBRARY_OUTPUT_DIRECTORY ${ALIDADE_MODULE_DIRECTORY}
    CUDA_RUNTIME_LIBRARY Static
    BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR})
  export_only(alidade_cuda backend/cuda/exports.map)
endif()

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(alidade_cli ${command_sources})
target_include_directories(alidade_cli PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(alidade_cli PRIVATE
  alidade alidade::sdk CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(alidade_cli PROPERTIES OUTPUT_NAME alidade)
add_dependencies(alidade_cli shipped_plugins)
if(ALIDADE_CUDA)
  add_dependencies(alidade_cli alidade_cuda)
endif()
