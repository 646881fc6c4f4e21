set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/test-plugins)

alidade_add_plugin(outside outside.cpp)
add_custom_target(test_plugins DEPENDS outside)

function(add_plain_plugin name)
  add_library(${name} MODULE plain.c)
  target_link_libraries(${name} PRIVATE alidade::abi)
  target_compile_definitions(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "")
  add_dependencies(test_plugins ${name})
endfunction()

add_plain_plugin(plain)
add_plain_plugin(other_abi ABI_VERSION=99)
add_plain_plugin(name_twice COMPONENT_COUNT=2)
add_plain_plugin(rival PLUGIN_NAME="rival")
add_plain_plugin(no_entry ENTRY=misspelt_entry)
add_plain_plugin(unresolved UNRESOLVED_SYMBOL)
