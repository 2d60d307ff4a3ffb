# Included in a fetched clvox. It compiles as if from build/ in a checkout, so that ccache has every file already.
set(CMAKE_CXX_COMPILER_LAUNCHER env -C ${PROJECT_BINARY_DIR} CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ccache)
