# What clvox's own build and the installed package share, so this file is installed too.

# Makes the target clvox_itk_modules if ITK is there. The arguments are for find_package.
macro(clvox_find_itk)
  find_package(ITK ${ARGN} QUIET COMPONENTS
    ITKCommon ITKIOImageBase ITKIOMeta ITKIONRRD ITKIONIFTI ITKIOTIFF ITKIOPNG ITKSmoothing ITKImageIntensity
    ITKImageStatistics ITKThresholding ITKImageGradient ITKImageFeature ITKMathematicalMorphology
    ITKBinaryMathematicalMorphology ITKAnisotropicSmoothing ITKCurvatureFlow ITKConvolution ITKDeconvolution ITKFFT
    ITKImageGrid ITKImageFunction ITKImageCompose ITKTransform ITKDisplacementField ITKTransformFactory
    ITKIOTransformBase ITKIOTransformInsightLegacy ITKIOTransformMatlab ITKIOTransformHDF5 ITKConnectedComponents
    ITKDistanceMap ITKLabelMap ITKRegistrationCommon ITKPDEDeformableRegistration ITKIOGDCM ITKIOHDF5 ITKHDF5)
  if(ITK_FOUND AND NOT TARGET clvox_itk_modules)
    add_library(clvox_itk_modules INTERFACE IMPORTED)
    foreach(clvox_folder IN LISTS ITK_INCLUDE_DIRS)
      if(EXISTS ${clvox_folder})  # An imported target must name no others.
        target_include_directories(clvox_itk_modules INTERFACE ${clvox_folder})
      endif()
    endforeach()
    target_link_libraries(clvox_itk_modules INTERFACE ${ITK_LIBRARIES})
    # GCC sees an overrun in a branch that ITK never takes for 2D images.
    target_compile_options(clvox_itk_modules INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds>)
  endif()
endmacro()

set(CLVOX_ITK_PIXEL_TYPES "float;short;unsigned short;unsigned char" CACHE STRING
    "The input pixels that register_factories() covers")
set(CLVOX_ITK_DIMENSIONS "2;3" CACHE STRING "The dimensions that register_factories() covers")
set(CLVOX_ITK_FAMILIES arithmetic convolution denoising gaussian geometry intensity morphology recursive registration
                       resample segmentation statistics threshold
    CACHE STRING "The headers of include/clvox/itk whose classes register_factories() covers")

# A library whose register_factories() covers every combination of the three lists. It is built only on demand.
function(clvox_add_itk_factories target pixel_types dimensions families)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target})
  set(sources ${folder}/register_factories.cpp)
  set(declarations "")
  set(calls "")
  list(LENGTH families count)
  math(EXPR last "${count} - 1")
  foreach(pixel IN LISTS pixel_types)
    foreach(dimension IN LISTS dimensions)
      # Families that share a source share the image's instantiations, but the compiler's memory grows with each.
      foreach(first RANGE 0 ${last} 5)
        list(SUBLIST families ${first} 5 some)
        string(MAKE_C_IDENTIFIER "register_${pixel}_${dimension}_${first}" function)
        list(TRANSFORM some REPLACE "(.+)" "#include <clvox/itk/\\1.hpp>" OUTPUT_VARIABLE includes)
        list(TRANSFORM some REPLACE "(.+)" "register_\\1<itk::Image<${pixel}, ${dimension}>>()" OUTPUT_VARIABLE body)
        list(JOIN includes "\n" includes)
        file(CONFIGURE OUTPUT ${folder}/${function}.cpp @ONLY
             CONTENT "@includes@\nnamespace clvox_itk::detail {\nvoid @function@() { @body@; }\n}\n")
        list(APPEND sources ${folder}/${function}.cpp)
        string(APPEND declarations "void ${function}();\n")
        string(APPEND calls "detail::${function}();\n")
      endforeach()
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT ${folder}/register_factories.cpp @ONLY CONTENT "#include <clvox/itk/factories.hpp>
namespace clvox_itk::detail {\n@declarations@}\nvoid clvox_itk::register_factories() {\n@calls@}\n")

  add_library(${target} STATIC EXCLUDE_FROM_ALL ${sources})
  if(COMMAND clvox_configure)
    clvox_configure(${target})
  elseif(MSVC)
    target_compile_options(${target} PRIVATE /bigobj)
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(${target} PUBLIC clvox::itk_classes)
endfunction()

# clvox::itk is never installed: each project compiles it, for the types that it chooses, if it links it.
function(clvox_add_itk_target)
  clvox_add_itk_factories(clvox_itk "${CLVOX_ITK_PIXEL_TYPES}" "${CLVOX_ITK_DIMENSIONS}" "${CLVOX_ITK_FAMILIES}")
  # No less than this: the linker may prefer these copies of ITK's templates to the application's.
  target_compile_options(clvox_itk PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-O1>)
  add_library(clvox::itk ALIAS clvox_itk)
endfunction()
