# The tests named "locale" need de_DE.UTF-8. Where glibc has its source (Debian's package "locales"), they get their own.
find_program(CLVOX_LOCALEDEF localedef)
if(CLVOX_LOCALEDEF AND EXISTS /usr/share/i18n/locales/de_DE)
  set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
  add_custom_command(OUTPUT ${locales}/de_DE.UTF-8/LC_NUMERIC COMMAND ${CMAKE_COMMAND} -E make_directory ${locales}
                     COMMAND ${CLVOX_LOCALEDEF} -i de_DE -f UTF-8 ${locales}/de_DE.UTF-8 VERBATIM)
  add_custom_target(german_locale DEPENDS ${locales}/de_DE.UTF-8/LC_NUMERIC)
  foreach(folder io cli)
    if(TARGET test_${folder})
      add_dependencies(test_${folder} german_locale)
      # glibc's newlocale() leaks its copy of LOCPATH.
      set_property(TEST ${folder}/locale APPEND PROPERTY ENVIRONMENT LOCPATH=${locales} LSAN_OPTIONS=detect_leaks=0)
    endif()
  endforeach()
endif()
