find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
find_path(VKFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES vkFFT REQUIRED)
find_package(TIFF 4.5 QUIET)  # The first with an error handler per file.

if(CLVOX_BUILD_CLI)
  find_package(CLI11 REQUIRED)
  if(CLVOX_WITH_MPI)
    find_package(MPI QUIET COMPONENTS C)
  endif()
endif()
if(CLVOX_BUILD_TESTS)
  find_package(doctest REQUIRED)
endif()

set(CLVOX_HAVE_CLBLAST OFF)
if(CLVOX_WITH_CLBLAST)
  find_package(CLBlast QUIET)
  if(CLBlast_FOUND)
    set(CLVOX_HAVE_CLBLAST ON)
  else()
    message(STATUS "CLBlast was not found: the solvers will use clvox's own expressions")
  endif()
endif()

set(CLVOX_HAVE_ITK OFF)
if(CLVOX_WITH_ITK)
  find_package(ITK 5.2 QUIET COMPONENTS ITKCommon ITKIOImageBase ITKIOMeta ITKIONRRD ITKIONIFTI ITKIOTIFF ITKIOPNG
                                        ITKSmoothing ITKImageIntensity ITKImageStatistics ITKThresholding ITKImageGradient
                                        ITKImageFeature ITKMathematicalMorphology ITKBinaryMathematicalMorphology
                                        ITKAnisotropicSmoothing ITKCurvatureFlow ITKConvolution ITKDeconvolution ITKFFT
                                        ITKImageGrid ITKImageFunction ITKImageCompose ITKTransform ITKDisplacementField
                                        ITKTransformFactory ITKIOTransformBase ITKIOTransformInsightLegacy
                                        ITKIOTransformMatlab ITKIOTransformHDF5 ITKConnectedComponents ITKDistanceMap
                                        ITKLabelMap ITKRegistrationCommon ITKPDEDeformableRegistration ITKIOGDCM ITKIOHDF5
                                        ITKHDF5)
  if(ITK_FOUND)
    set(CLVOX_HAVE_ITK ON)
    add_library(clvox_itk_modules INTERFACE)
    target_include_directories(clvox_itk_modules SYSTEM INTERFACE ${ITK_INCLUDE_DIRS})
    target_link_libraries(clvox_itk_modules INTERFACE ${ITK_LIBRARIES})
    # GCC sees an overrun in a branch that ITK never takes for 2D images.
    target_compile_options(clvox_itk_modules INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds>)
    find_package(PNG REQUIRED)

    # Debian's ITK 5.2 stops any compiler but the one that built it. clang-tidy is given this copy of the header.
    find_file(CLVOX_ITK_DETECTION itk_compiler_detection.h PATHS ${ITK_INCLUDE_DIRS} NO_DEFAULT_PATH)
    if(CLVOX_ITK_DETECTION)
      file(READ ${CLVOX_ITK_DETECTION} detection)
      string(REGEX REPLACE "#[ ]*error Unsupported compiler[^\n]*" "" detection "${detection}")
      file(WRITE ${PROJECT_BINARY_DIR}/lint/itk_compiler_detection.h "${detection}")
    endif()
  else()
    message(STATUS "ITK was not found: clvox will read and write only MetaImage, and TIFF if libtiff is there")
  endif()
endif()
