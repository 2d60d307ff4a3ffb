# Each example is a test too. They see only the public headers.
function(clvox_add_example name library)
  add_executable(example_${name} ${name}.cpp)
  clvox_configure(example_${name})
  target_link_libraries(example_${name} PRIVATE ${library})
  add_test(NAME examples/${name} COMMAND example_${name} ${ARGN})
  set_tests_properties(examples/${name} PROPERTIES LABELS examples)
endfunction()

# These check their own results.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/count_cells\\.cpp$")
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  clvox_add_example(${name} clvox::clvox)
endforeach()

# It reads a TIFF file, which takes a build with ITK. The count is what SciPy gives for the same steps.
clvox_add_example(count_cells clvox::io ${CLVOX_TEST_DATA}/volumes/fluorescence-neurons.tif cells.csv)
set_tests_properties(examples/count_cells PROPERTIES PASS_REGULAR_EXPRESSION "Found 215 cells"
                                                     SKIP_REGULAR_EXPRESSION "there is no stack at")
if(NOT CLVOX_HAVE_ITK)
  set_tests_properties(examples/count_cells PROPERTIES DISABLED ON)
endif()
