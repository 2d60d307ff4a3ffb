# The metrics and the filters of registration against ITK's. It is built on demand, and runs without CTest.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(test_itk_registration EXCLUDE_FROM_ALL ${sources})
clvox_use_internals(test_itk_registration)
set_target_properties(test_itk_registration PROPERTIES UNITY_BUILD OFF)
target_compile_options(test_itk_registration PRIVATE ${unoptimised})
target_link_libraries(test_itk_registration PRIVATE clvox_test_support clvox::itk)
