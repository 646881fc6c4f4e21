set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${ALIDADE_PLUGIN_DIRECTORY})

alidade_add_plugin(bal bal/plugin.cpp)
add_custom_target(shipped_plugins DEPENDS bal)
