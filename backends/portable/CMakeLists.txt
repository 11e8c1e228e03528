# Host plumbing that the GPU plugins share.
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
add_library(portable-host STATIC cache_file.c loader.c)
target_link_libraries(portable-host
  PUBLIC sortbench_plugin_header
  PRIVATE PkgConfig::XXHASH ${CMAKE_DL_LIBS})
