cmake_minimum_required(VERSION 3.21)
# C is for ITK: its search for HDF5 fails without it.
project(clvox VERSION 0.1.0 DESCRIPTION "Image filters and CT reconstruction on any OpenCL device" LANGUAGES C CXX)

option(CLVOX_WITH_ITK "Read and write more formats through ITK, if it is installed, and test against it" ON)
option(CLVOX_WITH_MPI "Let the clvox command run on several machines, if MPI is installed" ON)
option(CLVOX_WITH_CLBLAST "Run the solvers' vector algebra on CLBlast, if it is installed" ON)
option(CLVOX_BUILD_CLI "Build the clvox command" ON)
option(CLVOX_BUILD_TESTS "Build the tests, the examples and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(CLVOX_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)
  # The kernels do the work, so -O3 would only make the build longer.
  string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(src)
if(CLVOX_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  if(CLVOX_BUILD_CLI)
    add_subdirectory(bench)
  endif()
endif()
