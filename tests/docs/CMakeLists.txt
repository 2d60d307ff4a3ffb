# The code and the commands in the docs. The tests are docs/code, docs/commands, docs/pages, docs/options and
# docs/contributing.

file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/docs/*.md)
list(PREPEND pages README.md CHANGELOG.md ARCHITECTURE.md CONTRIBUTING.md)
list(TRANSFORM pages PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE page_files)
file(GLOB common_kernels ${PROJECT_SOURCE_DIR}/kernels/common/* ${PROJECT_SOURCE_DIR}/kernels/engines/neighbourhood/*)

set(extracted ${CMAKE_CURRENT_BINARY_DIR}/extracted)
set(snippets ${extracted}/snippets.cpp ${extracted}/itk_snippets.cpp)
set(walkthrough ${extracted}/walkthrough.cpp ${extracted}/walkthrough_kernels.cpp)
add_custom_command(
  OUTPUT ${walkthrough}
  BYPRODUCTS ${snippets}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DPAGES=${pages}" -DOUTPUT=${extracted}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/ExtractSnippets.cmake
  DEPENDS ${page_files} ${common_kernels} ExtractSnippets.cmake ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  VERBATIM)
add_custom_target(docs_extracted DEPENDS ${walkthrough})
set_source_files_properties(${snippets} ${walkthrough} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# A snippet ends where the reader's program would go on.
set_source_files_properties(${snippets} PROPERTIES COMPILE_OPTIONS
                            "$<$<CXX_COMPILER_ID:GNU,Clang>:-Wno-unused>;$<$<CXX_COMPILER_ID:GNU>:-Wno-shadow=local;-Wno-shadow=compatible-local>")

add_executable(test_docs commands.cpp inputs.cpp option_tables_test.cpp pages_test.cpp ../cli/program.cpp ${snippets})
target_compile_definitions(test_docs PRIVATE CLVOX_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_docs PRIVATE clvox_commands clvox::itk clvox_format::hdf5)
add_dependencies(test_docs clvox_cli)

# Its kernels take the place of those that are embedded in the static library.
add_executable(test_contributing ${walkthrough})
target_include_directories(test_contributing PRIVATE ${extracted}/tree/include)

foreach(program test_docs test_contributing)
  clvox_use_internals(${program})
  target_compile_options(${program} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
  target_link_libraries(${program} PRIVATE clvox_test_support)
  add_dependencies(${program} docs_extracted)
endforeach()

add_test(NAME docs/code COMMAND test_docs "--test-case=code of *")
add_test(NAME docs/commands COMMAND test_docs "--test-case=commands of *")
add_test(NAME docs/pages COMMAND test_docs --source-file=*/pages_test.cpp)
add_test(NAME docs/options COMMAND test_docs --source-file=*/option_tables_test.cpp)
add_test(NAME docs/contributing COMMAND test_contributing)
set_tests_properties(docs/code docs/commands docs/pages docs/options docs/contributing PROPERTIES LABELS "docs;long"
                     TIMEOUT 1800 ENVIRONMENT CLVOX_POISON=1 FAIL_REGULAR_EXPRESSION "clvox: every test was skipped")
