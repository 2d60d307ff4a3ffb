# A user's project in C++17: one program for the core, and one for each of COMPONENTS.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
enable_testing()

if(CLVOX_URL)
  include(FetchContent)
  FetchContent_Declare(clvox GIT_REPOSITORY ${CLVOX_URL} GIT_TAG main ${FETCH_OPTIONS})
  FetchContent_MakeAvailable(clvox)
elseif(CLVOX_FOLDER)
  add_subdirectory(${CLVOX_FOLDER} clvox)
else()
  set(ITK_LIBRARIES "the user's")
  find_package(clvox 0.1 REQUIRED COMPONENTS ${COMPONENTS})
  find_package(clvox 0.1 REQUIRED COMPONENTS ${COMPONENTS})  # As a second folder of the project would.
  if(NOT ITK_LIBRARIES STREQUAL "the user's")
    message(FATAL_ERROR "Finding clvox changed ITK_LIBRARIES")
  endif()
endif()

foreach(part core ${COMPONENTS})
  string(REPLACE core clvox library ${part})
  add_executable(use_${part} ${part}.cpp)
  target_link_libraries(use_${part} PRIVATE clvox::${library})
  target_compile_options(use_${part} PRIVATE -O0 -pedantic-errors -Wall -Werror)
  add_test(NAME ${part} COMMAND use_${part})
endforeach()

if(itk IN_LIST COMPONENTS)
  add_executable(unmodified unmodified.cpp)
  target_link_libraries(unmodified PRIVATE clvox_itk_modules)  # ITK alone.
endif()
