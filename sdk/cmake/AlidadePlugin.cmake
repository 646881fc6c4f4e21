# alidade_add_plugin(NAME FILE...)
#
# Builds NAME.so, which exports alidade_plugin_entry and nothing else, and does not link the host.
# Where the caller has enabled the CUDA language, its C++ sources are compiled for both devices.
function(alidade_add_plugin name)
  if(CMAKE_CUDA_COMPILER_LOADED)
    set(functor_sources ${ARGN})
    list(FILTER functor_sources INCLUDE REGEX "\\.(cpp|cc|cxx)$")
    set_source_files_properties(${functor_sources} PROPERTIES LANGUAGE CUDA)
  endif()
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE alidade::sdk)
  # Dual numbers rely on the optimiser, so no build type does not mean no optimisation.
  target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O3>)
  # A square root or a comparison is vectorised only if it need not set errno or trap. No value changes.
  target_compile_options(${name} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-trapping-math>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-math-errno,-fno-trapping-math>")
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin_exports.map)
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
  set_target_properties(${name} PROPERTIES
    PREFIX ""
    LINK_DEPENDS ${exports}
    CUDA_RUNTIME_LIBRARY Static
    CXX_VISIBILITY_PRESET hidden
    CUDA_VISIBILITY_PRESET hidden)
endfunction()
