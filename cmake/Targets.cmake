# The settings of everything that this project compiles.
function(clvox_configure target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    # OpenCL's vector types carry an alignment that templates drop; nothing here relies on it.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local> -Wno-ignored-attributes
                                             $<$<BOOL:${CLVOX_WERROR}>:-Werror>)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    target_compile_options(${target} PRIVATE -Wno-array-bounds -Wno-stringop-overflow)  # False alarms inside {fmt} 9.
  endif()
endfunction()

# For the project's own programs, which may include the headers in src/.
function(clvox_use_internals target)
  clvox_configure(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE fmt::fmt)
endfunction()

# With CMAKE_UNITY_BUILD, compiles the further arguments in batches of SIZE. Most of the time of compiling and of linting
# one file goes to the headers, so the scripts turn it on. Local names must therefore differ within a folder.
function(clvox_batch target name size)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  set(count 0)
  foreach(source IN LISTS ARGN)
    math(EXPR batch "${count} / ${size}")
    math(EXPR count "${count} + 1")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name}_${batch})
  endforeach()
endfunction()
