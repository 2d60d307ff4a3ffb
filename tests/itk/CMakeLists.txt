# Compiling ITK's classes is nearly all of these tests' time, so none of it is optimised.
set(unoptimised $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set_source_files_properties(${sources} TARGET_DIRECTORY test_itk PROPERTIES UNITY_GROUP pipeline)
target_compile_options(test_itk PRIVATE ${unoptimised})
target_compile_definitions(test_itk PRIVATE CLVOX_ITK_EXAMPLE="$<TARGET_FILE:example_itk_pipeline>")
target_link_libraries(test_itk PRIVATE clvox::itk Threads::Threads)
add_dependencies(test_itk example_itk_pipeline)

# Each class against ITK's. It is built on demand, and runs without CTest.
file(GLOB sources CONFIGURE_DEPENDS classes/*.cpp)
add_executable(test_itk_classes EXCLUDE_FROM_ALL ${sources})
clvox_use_internals(test_itk_classes)
clvox_batch(test_itk_classes classes 3 ${sources})
target_compile_options(test_itk_classes PRIVATE ${unoptimised})
target_link_libraries(test_itk_classes PRIVATE clvox_test_support clvox::itk_classes)

add_subdirectory(registration)
