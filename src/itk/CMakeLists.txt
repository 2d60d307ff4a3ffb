# clvox::itk_classes has the classes. clvox::itk adds register_factories(), whose overrides take long to compile.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clvox_itk_classes STATIC ${sources})
clvox_use_internals(clvox_itk_classes)
clvox_batch(clvox_itk_classes itk 24 ${sources})
target_link_libraries(clvox_itk_classes PUBLIC clvox::clvox clvox_itk_modules)
# It touches no pixel, and ITK's headers take long to optimise.
target_compile_options(clvox_itk_classes PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-O1>)
clvox_publish(clvox_itk_classes itk_classes ITK clvox_shared clvox_itk_modules)

clvox_add_itk_target()
