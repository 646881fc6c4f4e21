add_library(alidade_abi INTERFACE)
add_library(alidade::abi ALIAS alidade_abi)
target_include_directories(alidade_abi INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
