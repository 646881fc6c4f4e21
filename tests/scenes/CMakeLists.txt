add_library(scenes STATIC generate.cpp scene.cpp)
target_include_directories(scenes PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(scenes PUBLIC alidade alidade::sdk fmt::fmt PRIVATE Eigen3::Eigen)
target_compile_definitions(scenes PUBLIC ALIDADE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Fused operations would make the scenes differ between processors.
target_compile_options(scenes PRIVATE -ffp-contract=off)

add_executable(make_bal make_bal.cpp)
target_link_libraries(make_bal PRIVATE scenes)
