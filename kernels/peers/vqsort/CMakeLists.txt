pkg_check_modules(highway QUIET IMPORTED_TARGET libhwy-contrib>=1.0 libhwy)
if(NOT highway_FOUND)
  sortbench_leave_out("Highway's vqsort" "apt install libhwy-dev")
  return()
endif()

sortbench_add_plugin(peer-vqsort plugin.cpp)
target_link_libraries(peer-vqsort PRIVATE PkgConfig::highway)
target_compile_definitions(peer-vqsort PRIVATE HIGHWAY_RELEASE="${highway_libhwy_VERSION}")
