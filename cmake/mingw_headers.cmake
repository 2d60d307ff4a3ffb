# For a build with mingw.cmake: the dependencies that are only headers, from the folder CLVOX_HEADERS.
function(clvox_header_library name)
  add_library(${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${name} INTERFACE ${CLVOX_HEADERS})
  target_link_libraries(${name} INTERFACE ${ARGN})
endfunction()

foreach(name OpenCL::OpenCL nlohmann_json::nlohmann_json CLI11::CLI11 fmt::fmt)
  clvox_header_library(${name})
endforeach()
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
set(VKFFT_INCLUDE_DIR ${CLVOX_HEADERS} CACHE PATH "")
add_compile_definitions(BZ_EXPORT OPJ_STATIC)  # Or else these headers declare the functions of a DLL.
