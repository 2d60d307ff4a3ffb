file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(clvox_test_support OBJECT ${support_sources})
clvox_use_internals(clvox_test_support)
target_include_directories(clvox_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(clvox_test_support PUBLIC clvox::clvox doctest::doctest ${CMAKE_DL_LIBS})

set(CLVOX_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Real volumes and scans for the tests that use them")

# Builds FOLDER/*.cpp into the program test_FOLDER. Each *_test.cpp is one CTest test, labelled with the folder's name.
# Files with "itk" in their names are left out of a build without it. Further arguments are libraries to link.
function(clvox_add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
  if(NOT CLVOX_HAVE_ITK)
    list(FILTER sources EXCLUDE REGEX "itk")
  endif()
  add_executable(test_${folder} ${sources})
  clvox_use_internals(test_${folder})
  target_link_libraries(test_${folder} PRIVATE clvox_test_support ${ARGN})
  if(sources MATCHES "itk")
    target_link_libraries(test_${folder} PRIVATE clvox_itk_modules)
  endif()
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  foreach(source IN LISTS sources)
    string(REGEX REPLACE "_test\\.cpp$" "" name ${source})
    add_test(NAME ${name} COMMAND test_${folder} --source-file=*/${source})
    set_tests_properties(${name} PROPERTIES LABELS ${folder} ENVIRONMENT "CLVOX_TEST_DATA=${CLVOX_TEST_DATA}"
                                            SKIP_REGULAR_EXPRESSION "clvox: every test was skipped" TIMEOUT 1800)
  endforeach()
endfunction()

clvox_add_tests(image)
clvox_add_tests(filters)
clvox_add_tests(io clvox::io ZLIB::ZLIB $<TARGET_NAME_IF_EXISTS:TIFF::TIFF>)
clvox_add_tests(tomo)
