add_library(clvox_io STATIC file_header.cpp formats.cpp image_file.cpp metaimage.cpp metaimage_fields.cpp
                            output_file.cpp payload.cpp transform_classes.cpp transform_file.cpp)
add_library(clvox::io ALIAS clvox_io)
clvox_use_internals(clvox_io)
target_link_libraries(clvox_io PUBLIC clvox::clvox PRIVATE ZLIB::ZLIB)

if(CLVOX_HAVE_ITK)
  target_sources(clvox_io PRIVATE itk_image_io.cpp nifti.cpp nrrd.cpp png.cpp tiff_description.cpp tiff_file.cpp
                                  tiff_page.cpp tiff_read.cpp tiff_write.cpp transform_hdf5.cpp)
  target_compile_definitions(clvox_io PUBLIC CLVOX_HAVE_ITK)
  target_link_libraries(clvox_io PRIVATE clvox_itk_modules PNG::PNG TIFF::TIFF)
endif()
