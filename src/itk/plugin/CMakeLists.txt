# The plug-in for ITK_AUTOLOAD_PATH. ITK loads clvox/itk/libclvox_itk_plugin.so, and that loads the overrides from the
# folder above.

set(CLVOX_ITK_PLUGIN_PIXEL_TYPES "unsigned char;short;unsigned short;int;float;double" CACHE STRING
    "The pixels that the plug-in for ITK covers")
set(CLVOX_ITK_PLUGIN_DIMENSIONS "2;3" CACHE STRING "The dimensions that the plug-in for ITK covers")

add_library(clvox_itk_overrides MODULE detach.cpp overrides.cpp)
foreach(dimension IN LISTS CLVOX_ITK_PLUGIN_DIMENSIONS)
  set(sources)
  foreach(pixel IN LISTS CLVOX_ITK_PLUGIN_PIXEL_TYPES)
    string(MAKE_C_IDENTIFIER "${pixel}_${dimension}" name)
    file(CONFIGURE OUTPUT ${name}.cpp @ONLY CONTENT "#include \"itk/plugin/usual_filters.hpp\"
[[maybe_unused]] static const bool added_@name@ = clvox_itk::detail::add_usual_filters<@pixel@, @dimension@>();\n")
    list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  endforeach()
  target_sources(clvox_itk_overrides PRIVATE ${sources})
  # The types of one dimension share the headers and many of ITK's templates, which are half of the time.
  clvox_batch(clvox_itk_overrides axes_${dimension} 3 ${sources})
endforeach()
clvox_use_internals(clvox_itk_overrides)
target_link_libraries(clvox_itk_overrides PRIVATE clvox::itk_classes)
# It has its own copy of ITK's code, which runs whenever the device does not, so that must be as fast as the program's.
target_compile_options(clvox_itk_overrides PRIVATE -O3 -ffunction-sections -fdata-sections)
target_compile_definitions(clvox_itk_overrides PRIVATE NDEBUG)
# It exports one function, so that it does not mix with a clvox or with ITK's templates in the program.
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: clvox_itk_new_factory; local: *; };\n")
target_link_options(clvox_itk_overrides PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map"
                                                LINKER:--as-needed LINKER:--gc-sections)

set(itk_common ITKCommon)
if(TARGET ITK::ITKCommon)  # From ITK 6 on.
  set(itk_common ITK::ITKCommon)
endif()
add_library(clvox_itk_plugin MODULE entry.cpp)
clvox_configure(clvox_itk_plugin)
add_dependencies(clvox_itk_plugin clvox_itk_overrides)
target_link_libraries(clvox_itk_plugin PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(clvox_itk_plugin PRIVATE
  CLVOX_ITK_SONAME="$<TARGET_SONAME_FILE_NAME:${itk_common}>"
  CLVOX_ITK_VERSION="${ITK_VERSION_MAJOR}.${ITK_VERSION_MINOR}.${ITK_VERSION_PATCH}"
  CLVOX_ITK_OVERRIDES="$<TARGET_FILE_NAME:clvox_itk_overrides>")

set_target_properties(clvox_itk_overrides PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/clvox)
set_target_properties(clvox_itk_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/clvox/itk)
set_target_properties(clvox_itk_overrides clvox_itk_plugin PROPERTIES
                      UNITY_BUILD ON CXX_VISIBILITY_PRESET hidden EXCLUDE_FROM_ALL $<NOT:$<BOOL:${CLVOX_BUILD_ITK_PLUGIN}>>)
