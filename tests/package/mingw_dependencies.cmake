# Included in the consumer when it is cross-compiled: clvox's dependencies, from what tests/package/mingw has gathered.
function(add_dependency name)
  add_library(${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${name} INTERFACE ${GATHERED}/include)
  target_link_libraries(${name} INTERFACE ${ARGN})
endfunction()

add_dependency(OpenCL::OpenCL ${GATHERED}/libOpenCL.a)
add_dependency(pugixml::pugixml ${GATHERED}/libpugixml.a)
add_dependency(nlohmann_json::nlohmann_json)
add_dependency(CLI11::CLI11)
add_dependency(fmt::fmt)
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
set(VKFFT_INCLUDE_DIR ${GATHERED}/include CACHE PATH "")
