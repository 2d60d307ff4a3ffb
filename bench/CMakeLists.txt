add_executable(clvox_bench EXCLUDE_FROM_ALL main.cpp measure.cpp filters.cpp runtime.cpp scaling.cpp tomo.cpp)
clvox_use_internals(clvox_bench)
target_include_directories(clvox_bench PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(clvox_bench PRIVATE clvox_commands nlohmann_json::nlohmann_json)
