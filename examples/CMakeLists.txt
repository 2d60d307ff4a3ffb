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
list(FILTER sources EXCLUDE REGEX "/(count_cells|itk_[a-z_]+)\\.cpp$")
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  clvox_add_example(${name} clvox::clvox)
endforeach()

# It reads a TIFF file. SimpleITK and scikit-image count 271 in the same steps, and their ties fall otherwise.
clvox_add_example(count_cells clvox::io ${CLVOX_TEST_DATA}/volumes/fluorescence-neurons.tif cells.csv)
set_tests_properties(examples/count_cells PROPERTIES PASS_REGULAR_EXPRESSION
                                                     "Found (26[6-9]|27[0-6]) cells.*Uploaded 1(\\.[0-2][0-9]*)? times"  # Once, and some small tables.
                                                     SKIP_REGULAR_EXPRESSION "there is no stack at")
if(NOT CLVOX_HAVE_TIFF)
  set_tests_properties(examples/count_cells PROPERTIES DISABLED ON)
endif()

if(CLVOX_HAVE_ITK)
  clvox_add_example(itk_custom_filter clvox::itk_classes)
  # The test itk/streaming runs it.
  add_executable(example_itk_pipeline itk_pipeline.cpp)
  clvox_configure(example_itk_pipeline)
  target_link_libraries(example_itk_pipeline PRIVATE clvox::itk)
  foreach(target example_itk_custom_filter example_itk_pipeline)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)  # ITK is slow to optimise.
  endforeach()
endif()
