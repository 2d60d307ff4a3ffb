# What clvox's own build and the installed package share, so this file is installed too.

# Makes the target clvox_itk_modules if ITK is there. The arguments are for find_package.
macro(clvox_find_itk)
  find_package(ITK ${ARGN} QUIET COMPONENTS
    ITKCommon ITKIOImageBase ITKIOMeta ITKIONRRD ITKIONIFTI ITKIOTIFF ITKIOPNG ITKSmoothing ITKImageIntensity
    ITKImageStatistics ITKThresholding ITKImageGradient ITKImageFeature ITKMathematicalMorphology
    ITKBinaryMathematicalMorphology ITKAnisotropicSmoothing ITKCurvatureFlow ITKConvolution ITKDeconvolution ITKFFT
    ITKImageGrid ITKImageFunction ITKImageCompose ITKTransform ITKDisplacementField ITKTransformFactory
    ITKIOTransformBase ITKIOTransformInsightLegacy ITKIOTransformMatlab ITKIOTransformHDF5 ITKConnectedComponents
    ITKDistanceMap ITKLabelMap ITKRegistrationCommon ITKPDEDeformableRegistration ITKIOGDCM ITKIOHDF5 ITKHDF5
    ITKMetricsv4 ITKOptimizersv4 ITKRegistrationMethodsv4 ITKSpatialObjects ITKBiasCorrection ITKWatersheds ITKImageLabel
    ITKLabelVoting ITKFastMarching ITKLevelSets)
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

# Makes clvox::itk, which puts overrides.hpp at the top of every source that links it. The arguments are for add_library.
function(clvox_add_itk_target)
  add_library(clvox::itk INTERFACE IMPORTED ${ARGN})
  target_link_libraries(clvox::itk INTERFACE clvox::itk_classes)
  set(header clvox/itk/overrides.hpp)
  target_compile_options(clvox::itk INTERFACE
                         "$<$<COMPILE_LANGUAGE:CXX>:$<IF:$<BOOL:${MSVC}>,/FI${header},SHELL:-include ${header}>>")
endfunction()
