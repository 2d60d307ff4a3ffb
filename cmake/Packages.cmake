# What cpack makes: an archive, and on Debian and its kin a .deb with the command, the libraries and the headers.
set(CPACK_PACKAGE_VENDOR "The clvox authors")
set(CPACK_PACKAGE_CONTACT "The clvox authors" CACHE STRING "The maintainer that packages name")
set(CPACK_PACKAGE_DESCRIPTION "Filters 2D and 3D images and reconstructs CT volumes, with ITK's and RTK's numbers.
This package has the command, the C++ libraries and their headers.")
set(CPACK_PACKAGE_FILE_NAME clvox-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
string(REGEX REPLACE "([][.+*?()^$])" "\\\\\\1" root "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_IGNORE_FILES "^${root}/(build[^/]*|demo)/" "/\\.git(/|$)" "/(__pycache__|\\.[a-z]+_cache)/")

set(CPACK_GENERATOR TGZ)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
elseif(CMAKE_SYSTEM_NAME STREQUAL Linux AND EXISTS /etc/debian_version)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)  # The libraries that the programs load. The rest is for building against clvox.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ${BUILD_SHARED_LIBS})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-opencl-dev | opencl-dev")
foreach(pair fmt=libfmt-dev pugixml=libpugixml-dev CLBlast=libclblast-dev nlohmann_json=nlohmann-json3-dev
             ZLIB=zlib1g-dev TIFF=libtiff-dev PNG=libpng-dev)
  string(REGEX MATCH "(.+)=(.+)" pair ${pair})
  if(CMAKE_MATCH_1 IN_LIST core_packages OR CMAKE_MATCH_1 IN_LIST io_packages)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${CMAKE_MATCH_2}")
  endif()
endforeach()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
if(CLVOX_HAVE_ITK)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libinsighttoolkit5-dev, libfftw3-dev")
endif()

include(CPack)
