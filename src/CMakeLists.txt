# No header is generated, so that include/ serves as it is.
file(READ ${PROJECT_SOURCE_DIR}/include/clvox/version.hpp header)
if(NOT header MATCHES "VERSION \"${PROJECT_VERSION}\".*MAJOR ${PROJECT_VERSION_MAJOR}\n.*MINOR ${PROJECT_VERSION_MINOR}\n.*PATCH ${PROJECT_VERSION_PATCH}\n")
  message(FATAL_ERROR "include/clvox/version.hpp does not give the project's version, ${PROJECT_VERSION}")
endif()

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl ${PROJECT_SOURCE_DIR}/kernels/*.h)
set(embedded_kernels ${CMAKE_CURRENT_BINARY_DIR}/embedded_kernels.cpp)
add_custom_command(
  OUTPUT ${embedded_kernels}
  COMMAND ${CMAKE_COMMAND} -DDIRECTORY=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=${embedded_kernels}
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  DEPENDS ${kernel_files} ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  VERBATIM)

add_library(clvox STATIC ${embedded_kernels})
foreach(layer base geometry runtime image plan expr options engines binding filters registration tomo operations reference
              tune selftest)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  target_sources(clvox PRIVATE ${sources})
  clvox_batch_by_folder(clvox ${sources})
endforeach()
# VkFFT only writes source code on the host, and takes a minute to optimise.
set_source_files_properties(engines/fft/fft.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
if(WIN32)  # windows.h takes names such as near, far and small.
  set_source_files_properties(base/platform.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(clvox PRIVATE advapi32)
endif()
clvox_use_internals(clvox)
target_compile_features(clvox INTERFACE cxx_std_17)
target_include_directories(clvox PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_include_directories(clvox SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
# clvox opens the OpenCL loader at run time. Only a program that calls OpenCL itself is to depend on it.
set(opencl_if_called OpenCL::OpenCL)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
  set(opencl_if_called -Wl,--push-state,--as-needed OpenCL::OpenCL -Wl,--pop-state)
endif()
target_link_libraries(clvox PUBLIC ${opencl_if_called} PRIVATE Threads::Threads pugixml::pugixml ${CMAKE_DL_LIBS}
                      $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set_source_files_properties(tomo/solvers/vector_algebra.cpp tomo/solvers/vector_algebra_clblast.cpp PROPERTIES
                            COMPILE_DEFINITIONS CLVOX_HAVE_CLBLAST=$<BOOL:${CLVOX_HAVE_CLBLAST}>)
if(CLVOX_HAVE_CLBLAST)  # It links the OpenCL loader, so it is opened at run time too.
  target_include_directories(clvox SYSTEM PRIVATE $<TARGET_PROPERTY:clblast,INTERFACE_INCLUDE_DIRECTORIES>)
endif()
clvox_publish(clvox clvox CORE ${opencl_if_called})

add_subdirectory(io)
clvox_publish(clvox_io io IO clvox_shared)
if(CLVOX_HAVE_ITK)
  add_subdirectory(itk)
endif()
if(CLVOX_BUILD_CLI)
  add_subdirectory(cli)
  clvox_use_utf8(clvox_cli)
endif()
