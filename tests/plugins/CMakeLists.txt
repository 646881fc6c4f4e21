set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/test-plugins)

add_custom_target(test_plugins)
foreach(name custom distances dynamic nist outside tagged)
  alidade_add_plugin(${name} ${name}.cpp)
  add_dependencies(test_plugins ${name})
endforeach()

alidade_add_plugin(faulty faulty.c)
add_dependencies(test_plugins faulty)

set(pages plugins.md filters.md dot.md)
list(TRANSFORM pages PREPEND ${PROJECT_SOURCE_DIR}/docs/)
add_custom_command(OUTPUT manual.cpp DEPENDS manual.awk ${pages}
  COMMAND awk -f ${CMAKE_CURRENT_SOURCE_DIR}/manual.awk ${pages} > manual.cpp)
alidade_add_plugin(manual ${CMAKE_CURRENT_BINARY_DIR}/manual.cpp)
add_dependencies(test_plugins manual)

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

# The preintegrator has to compile alone, as C99.
file(CONFIGURE OUTPUT imu_alone.c CONTENT "#include <alidade/imu.h>\n")
add_library(imu_alone OBJECT ${CMAKE_CURRENT_BINARY_DIR}/imu_alone.c)
target_include_directories(imu_alone PRIVATE ${PROJECT_SOURCE_DIR}/sdk)
