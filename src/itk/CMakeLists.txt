# clvox::itk_classes has the classes. clvox::itk adds the overrides, which each source that links it compiles itself.

file(GLOB sources CONFIGURE_DEPENDS *.cpp jobs/*.cpp)
file(GLOB registration CONFIGURE_DEPENDS registration/*.cpp)
add_library(clvox_itk_classes STATIC ${sources} ${registration})
clvox_use_internals(clvox_itk_classes)
clvox_batch(clvox_itk_classes itk 32 ${sources})
clvox_batch(clvox_itk_classes registration 32 ${registration})
# Only a program that calls register_factories() is to load the libraries of ITK's file formats.
set_source_files_properties(file_formats.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(clvox_itk_classes PUBLIC clvox::clvox clvox_itk_modules PRIVATE Threads::Threads)
# It touches no pixel, and ITK's headers take long to optimise.
target_compile_options(clvox_itk_classes PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-O1>)
clvox_publish(clvox_itk_classes itk_classes ITK clvox_shared clvox_itk_modules)

clvox_add_itk_target(GLOBAL)

# The plug-in needs indirect functions, and an ITK that it can share with the program.
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND ITK_BUILD_SHARED)
  add_subdirectory(plugin)
endif()
