add_executable(test_process process.cpp)
clvox_configure(test_process)
target_link_libraries(test_process PRIVATE clvox::clvox)

foreach(name no_device no_loader global_context late_global_context exit_with_work_queued)
  add_test(NAME runtime/${name} COMMAND test_process ${name})
  set_tests_properties(runtime/${name} PROPERTIES LABELS runtime TIMEOUT 120)
endforeach()

set(no_drivers ${CMAKE_CURRENT_BINARY_DIR}/no_drivers)
file(MAKE_DIRECTORY ${no_drivers})
set_tests_properties(runtime/no_device PROPERTIES ENVIRONMENT "OCL_ICD_VENDORS=${no_drivers};OCL_ICD_FILENAMES=")
# An empty file hides the loader, and would keep a program that links it from starting.
set(no_loader ${CMAKE_CURRENT_BINARY_DIR}/no_loader)
file(WRITE ${no_loader}/libOpenCL.so.1 "")
set_tests_properties(runtime/no_loader PROPERTIES ENVIRONMENT LD_LIBRARY_PATH=${no_loader})
if(CLVOX_BUILD_CLI)
  add_test(NAME runtime/command_without_loader COMMAND clvox_cli devices)
  set_tests_properties(runtime/command_without_loader PROPERTIES LABELS runtime ENVIRONMENT LD_LIBRARY_PATH=${no_loader}
                                                                 PASS_REGULAR_EXPRESSION "apt install ocl-icd-libopencl1")
endif()
set_tests_properties(runtime/global_context PROPERTIES ENVIRONMENT CLVOX_TEST_EARLY=1)
