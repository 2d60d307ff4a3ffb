# The settings of everything that this project compiles.
function(clvox_configure target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    # OpenCL's vector types carry an alignment that templates drop; nothing here relies on it.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-ignored-attributes
                                             $<$<BOOL:${CLVOX_WERROR}>:-Werror>)
  endif()
endfunction()

# For the project's own programs, which may include the headers in src/.
function(clvox_use_internals target)
  clvox_configure(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE fmt::fmt)
endfunction()
