# Compiling the tests takes longer than running them.
add_compile_options($<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-O1>)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
  target_compile_options(doctest::doctest INTERFACE -Wno-c2y-extensions)  # Its __COUNTER__
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(clvox_test_support OBJECT ${support_sources})
set_source_files_properties(support/main.cpp runtime/spy.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
clvox_use_internals(clvox_test_support)
target_include_directories(clvox_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(clvox_test_support PUBLIC clvox::clvox doctest::doctest ${CMAKE_DL_LIBS})

set(CLVOX_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Real volumes and scans for the tests that use them")

# These get the label "long", and scripts/test leaves them to scripts/test-long.
set(long_tests "_variants$|^faults/|^filters/itk/|^filters/(splitting|passes)$|^cli/(scaling|real_scans_itk)$")

# Builds sources of FOLDER into a program. Each *_test.cpp is one CTest test, labelled with the folder's name.
function(clvox_add_test_program program folder sources libraries)
  add_executable(${program} ${sources})
  clvox_use_internals(${program})
  target_link_libraries(${program} PRIVATE clvox_test_support ${libraries})
  if(sources MATCHES "itk")
    target_link_libraries(${program} PRIVATE clvox_itk_modules)
  endif()
  set(with_itk ${sources})
  list(FILTER with_itk INCLUDE REGEX "itk")
  clvox_batch(${program} itk 4 ${with_itk})
  set(without_itk ${sources})
  list(FILTER without_itk EXCLUDE REGEX "itk")
  clvox_batch(${program} plain 16 ${without_itk})
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  foreach(source IN LISTS sources)
    string(REGEX REPLACE "_test\\.cpp$" "" name ${source})
    add_test(NAME ${name} COMMAND ${program} --source-file=*/${source})
    set_tests_properties(${name} PROPERTIES LABELS ${folder} ENVIRONMENT "CLVOX_TEST_DATA=${CLVOX_TEST_DATA}"
                                            SKIP_REGULAR_EXPRESSION "clvox: every test was skipped" TIMEOUT 1800
                                            FIXTURES_REQUIRED ${program})
    if(NOT folder STREQUAL runtime)  # Those tests look at each command, and the filling adds some.
      set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT CLVOX_POISON=1)
    endif()
    if(name MATCHES ${long_tests})
      set_property(TEST ${name} APPEND PROPERTY LABELS long)
    endif()
  endforeach()
endfunction()

# The files that match the patterns. Those with "itk" in their paths are left out of a build without ITK.
function(clvox_find_sources result)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  if(NOT CLVOX_HAVE_ITK)
    list(FILTER sources EXCLUDE REGEX "itk")
  endif()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# FOLDER/*.cpp as the program test_FOLDER. Further arguments are libraries to link.
function(clvox_add_tests folder)
  clvox_find_sources(sources ${folder}/*.cpp)
  clvox_add_test_program(test_${folder} ${folder} "${sources}" "${ARGN}")
endfunction()

# For a folder with families. FOLDER/FAMILY/*_test.cpp are the program test_FOLDER_FAMILY. FOLDER/*_test.cpp, which take
# all families, are test_FOLDER, with each family's *_cases.cpp. The other sources are a library that they share.
function(clvox_add_family_tests folder)
  clvox_find_sources(shared ${folder}/*.cpp ${folder}/*/*.cpp)
  list(FILTER shared EXCLUDE REGEX "_(test|cases)\\.cpp$")
  set(support test_${folder}_support)
  add_library(${support} OBJECT ${shared})
  clvox_use_internals(${support})
  target_link_libraries(${support} PUBLIC clvox_test_support ${ARGN})

  clvox_find_sources(sources ${folder}/*_test.cpp ${folder}/*_cases.cpp ${folder}/*/*_cases.cpp)
  clvox_add_test_program(test_${folder} ${folder} "${sources}" ${support})

  clvox_find_sources(families ${folder}/*/*_test.cpp)
  list(TRANSFORM families REPLACE "^${folder}/([^/]+)/.*" "\\1")
  list(REMOVE_DUPLICATES families)
  foreach(family IN LISTS families)
    clvox_find_sources(sources ${folder}/${family}/*_test.cpp)
    clvox_add_test_program(test_${folder}_${family} ${folder} "${sources}" ${support})
  endforeach()
endfunction()

find_file(CLVOX_LAYER_HEADER CL/cl_layer.h HINTS ${OpenCL_INCLUDE_DIRS})
if(CLVOX_LAYER_HEADER AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(layer)
  clvox_add_tests(faults)
  add_dependencies(test_faults clvox_layer)
  set_property(TEST faults/calls faults/setup faults/endurance faults/small_device APPEND PROPERTY ENVIRONMENT
               OPENCL_LAYERS=$<TARGET_FILE:clvox_layer>)
  set_property(TEST faults/small_device APPEND PROPERTY ENVIRONMENT
               CLVOX_LAYER=type=gpu,unified=1,units=1,group=64,local=32768,buffer=33554432,doubles=0,images=0)
endif()

clvox_add_tests(expr)
clvox_add_tests(runtime nlohmann_json::nlohmann_json Threads::Threads)
set_target_properties(test_runtime PROPERTIES ENABLE_EXPORTS ON)  # So that clvox finds the spy's OpenCL functions.
set_property(TEST runtime/two_devices APPEND PROPERTY ENVIRONMENT "POCL_DEVICES=pthread pthread")
add_subdirectory(runtime/programs)
clvox_add_tests(image)
clvox_add_tests(plan)
set_property(TEST plan/devices APPEND PROPERTY ENVIRONMENT "POCL_DEVICES=pthread pthread")

clvox_add_family_tests(filters clvox::io)
if(CLVOX_HAVE_ITK)
  # ITK's filters are slow to compile, so the comparisons that SimpleITK cannot make are built on demand.
  set_target_properties(test_filters_itk PROPERTIES EXCLUDE_FROM_ALL ON)
  add_test(NAME filters/build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --config $<CONFIG> --target test_filters_itk)
  set_tests_properties(filters/build PROPERTIES FIXTURES_SETUP test_filters_itk LABELS long TIMEOUT 3600)
endif()

# Most formats have one file of tests, so they share a program.
clvox_find_sources(io_tests io/*.cpp io/*/*.cpp)
clvox_add_test_program(test_io io "${io_tests}" "clvox::io;ZLIB::ZLIB;$<TARGET_NAME_IF_EXISTS:TIFF::TIFF>")

clvox_add_family_tests(tomo)
set_property(TEST tomo/solvers/solvers_variants APPEND PROPERTY ENVIRONMENT "POCL_DEVICES=pthread pthread")
if(CLVOX_HAVE_ITK)
  clvox_add_tests(itk)
  add_subdirectory(itk)
  if(TARGET clvox_layer)
    add_dependencies(test_itk clvox_layer)
    set_property(TEST itk/fallback APPEND PROPERTY ENVIRONMENT OPENCL_LAYERS=$<TARGET_FILE:clvox_layer>)
  else()
    set_tests_properties(itk/fallback PROPERTIES DISABLED ON)
  endif()
endif()
if(CLVOX_BUILD_CLI)
  clvox_add_tests(cli clvox::io nlohmann_json::nlohmann_json ZLIB::ZLIB)
  target_sources(test_cli PRIVATE io/file_samples.cpp)
  add_dependencies(test_cli clvox_cli)
  if(MPI_C_FOUND AND MPIEXEC_EXECUTABLE)
    target_compile_definitions(test_cli PRIVATE CLVOX_MPIEXEC="${MPIEXEC_EXECUTABLE}")
  endif()
  if(CLVOX_HAVE_ITK AND clvox_built_formats STREQUAL clvox_formats)  # The docs use them all.
    add_subdirectory(docs)
  endif()
endif()
add_subdirectory(compat)
add_subdirectory(fuzz)
add_subdirectory(package)
include(support/GermanLocale.cmake)
