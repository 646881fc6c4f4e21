# alidade_kernel_sources(FILE...)
#
# Marks C++ sources that hold functors: where the project has enabled CUDA, nvcc compiles them for
# both devices, and otherwise they serve the CPU alone.
function(alidade_kernel_sources)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(CUDA IN_LIST languages)
    list(FILTER ARGN INCLUDE REGEX "\\.(cpp|cc|cxx)$")
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  endif()
endfunction()

# alidade_add_plugin(NAME FILE...)
#
# Builds NAME.so, which exports alidade_plugin_entry and nothing else, and does not link the host.
function(alidade_add_plugin name)
  alidade_kernel_sources(${ARGN})
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE alidade::sdk)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin_exports.map)
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
  set_target_properties(${name} PROPERTIES
    PREFIX ""
    LINK_DEPENDS ${exports}
    CUDA_RUNTIME_LIBRARY Static
    CXX_VISIBILITY_PRESET hidden
    CUDA_VISIBILITY_PRESET hidden)
endfunction()
