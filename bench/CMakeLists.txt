add_executable(clvox_bench EXCLUDE_FROM_ALL main.cpp measure.cpp filters.cpp runtime.cpp scaling.cpp tomo.cpp)
clvox_use_internals(clvox_bench)
target_include_directories(clvox_bench PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(clvox_bench PRIVATE clvox_commands nlohmann_json::nlohmann_json)

add_executable(clvox_bench_startup EXCLUDE_FROM_ALL startup.cpp)
clvox_configure(clvox_bench_startup)
target_include_directories(clvox_bench_startup PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(clvox_bench_startup PRIVATE OpenCL::OpenCL)
add_dependencies(clvox_bench clvox_bench_startup clvox_cli)

if(CLVOX_HAVE_ITK)
  add_executable(clvox_bench_itk EXCLUDE_FROM_ALL itk/overhead.cpp)
  clvox_configure(clvox_bench_itk)
  target_link_libraries(clvox_bench_itk PRIVATE clvox::itk_classes fmt::fmt)

  add_executable(clvox_bench_itk_overrides EXCLUDE_FROM_ALL itk/overrides.cpp itk/cheap_cases.cpp itk/shape_cases.cpp
                                                            itk/smoothing_cases.cpp)
  clvox_configure(clvox_bench_itk_overrides)
  set_target_properties(clvox_bench_itk_overrides PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(clvox_bench_itk_overrides PRIVATE clvox::itk fmt::fmt)
endif()
