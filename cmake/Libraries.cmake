# Each library is compiled once, into a static one. With BUILD_SHARED_LIBS the same objects also make a shared one, which
# is what users get, while the command and the tests keep to the static one and so see all its internals.

# Option structs grow in minor releases, which changes their size.
set(clvox_soversion ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Makes TARGET_shared. MARK is as in export.hpp, and the further arguments are what its headers need.
function(clvox_add_shared_library target mark)
  set(shared ${target}_shared)
  add_library(${shared} SHARED $<TARGET_OBJECTS:${target}>)
  add_dependencies(${shared} ${target})
  get_target_property(libraries ${target} LINK_LIBRARIES)
  target_link_libraries(${shared} PUBLIC ${ARGN} PRIVATE ${libraries})
  foreach(property INTERFACE_COMPILE_DEFINITIONS INTERFACE_COMPILE_FEATURES INTERFACE_INCLUDE_DIRECTORIES)
    get_property(values TARGET ${target} PROPERTY ${property})
    set_property(TARGET ${shared} PROPERTY ${property} ${values})
  endforeach()
  set_target_properties(${shared} PROPERTIES LINKER_LANGUAGE CXX OUTPUT_NAME ${target} VERSION ${PROJECT_VERSION}
                                             SOVERSION ${clvox_soversion} RUNTIME_OUTPUT_NAME ${target}-${clvox_soversion})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${target}_internal)  # MSVC's import library takes its name.

  if(WIN32)
    target_compile_definitions(${target} PRIVATE CLVOX_BUILDING_${mark}_DLL)
    target_compile_definitions(${shared} INTERFACE CLVOX_DLL)
    target_compile_options(${shared} INTERFACE "$<$<CXX_COMPILER_ID:MSVC>:${clvox_dll_warnings}>")
  elseif(NOT APPLE)
    set(script ${PROJECT_BINARY_DIR}/exports.map)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/exports.map.in ${script} @ONLY)
    set_target_properties(${shared} PROPERTIES LINK_DEPENDS ${script})
    target_link_options(${shared} PRIVATE "LINKER:--version-script=${script}" LINKER:--as-needed)
    if(NOT CLVOX_SANITIZE)  # An internal that lacks CLVOX_PRIVATE_API then fails here, and not in a user's program.
      target_link_options(${shared} PRIVATE LINKER:--no-undefined)
    endif()
  endif()
endfunction()

# Offers the finished static library TARGET as clvox::NAME. The further arguments are those of the function above.
function(clvox_publish target name)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  set(public ${target})
  set(offered ${target})
  if(BUILD_SHARED_LIBS)
    clvox_add_shared_library(${target} ${ARGN})
    set(public ${target}_shared)
    set(offered ${target}_either)
    add_library(${offered} INTERFACE)
    target_link_libraries(${offered} INTERFACE $<IF:$<BOOL:$<TARGET_PROPERTY:CLVOX_USES_INTERNALS>>,${target},${public}>)
  endif()
  add_library(clvox::${name} ALIAS ${offered})
  set_target_properties(${public} PROPERTIES EXPORT_NAME ${name})
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT CLVOX_INSTALL)  # Another project compiles only what it links.
    set_target_properties(${target} ${public} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()
