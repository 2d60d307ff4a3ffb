add_library(clvox_layer MODULE layer.cpp narrowing.cpp pretending.cpp recording.cpp timing.cpp watching.cpp)
clvox_configure(clvox_layer)
target_compile_definitions(clvox_layer PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(clvox_layer PRIVATE .. ${PROJECT_SOURCE_DIR}/include ${OpenCL_INCLUDE_DIRS})
set_target_properties(clvox_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
# The loader unloads its layers at exit, while static objects may still release theirs.
target_link_options(clvox_layer PRIVATE -Wl,-z,nodelete)
target_link_options(clvox_layer PRIVATE -Wl,-soname,libclvox_layer.so)  # By which the tests find it.
