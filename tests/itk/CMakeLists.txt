# Compiling ITK's classes is nearly all of these tests' time, so none of it is optimised.
set(unoptimised $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)

# The tests and the example take a sample of the factories.
clvox_add_itk_factories(clvox_itk_sample float 3 "gaussian;threshold")
target_compile_options(clvox_itk_sample PRIVATE ${unoptimised})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set_source_files_properties(${sources} TARGET_DIRECTORY test_itk PROPERTIES UNITY_GROUP pipeline)
target_compile_options(test_itk PRIVATE ${unoptimised})
target_compile_definitions(test_itk PRIVATE CLVOX_ITK_EXAMPLE="$<TARGET_FILE:example_itk_pipeline>")
target_link_libraries(test_itk PRIVATE clvox_itk_sample Threads::Threads)
add_dependencies(test_itk example_itk_pipeline)

# Programs that are built on demand, and run without CTest.
function(clvox_add_itk_program folder library)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_itk_${folder} EXCLUDE_FROM_ALL ${sources})
  clvox_use_internals(test_itk_${folder})
  clvox_batch(test_itk_${folder} ${folder} 3 ${sources})
  target_compile_options(test_itk_${folder} PRIVATE ${unoptimised})
  target_link_libraries(test_itk_${folder} PRIVATE clvox_test_support ${library})
endfunction()

clvox_add_itk_program(classes clvox::itk_classes)  # Each class against ITK's.
clvox_add_itk_program(all_types clvox::itk)        # The factories that users get.
