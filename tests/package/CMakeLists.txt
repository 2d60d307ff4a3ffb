# scripts/test-package builds consumer/ as a project of its own. This build knows its files only so that they are linted.
add_library(clvox_consumer OBJECT EXCLUDE_FROM_ALL consumer/core.cpp consumer/io.cpp)
clvox_configure(clvox_consumer)
set_target_properties(clvox_consumer PROPERTIES UNITY_BUILD OFF)
target_link_libraries(clvox_consumer PRIVATE clvox::io)
if(CLVOX_HAVE_ITK)
  target_sources(clvox_consumer PRIVATE consumer/itk.cpp consumer/unmodified.cpp)
  target_link_libraries(clvox_consumer PRIVATE clvox::itk_classes)
endif()
