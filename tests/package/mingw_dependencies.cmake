# Included in the consumer when it is cross-compiled: clvox's dependencies, from what tests/package/mingw has gathered.
set(CLVOX_HEADERS ${GATHERED}/include)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/mingw_headers.cmake)
target_link_libraries(OpenCL::OpenCL INTERFACE ${GATHERED}/libOpenCL.a)
clvox_header_library(pugixml::pugixml ${GATHERED}/libpugixml.a)
clvox_header_library(clvox_format::deflate ${GATHERED}/libdeflate.a)
clvox_header_library(BZip2::BZip2 ${GATHERED}/libbz2.a)
