if(NOT "opencl" IN_LIST SORTBENCH_APIS)
  return()
endif()

find_package(Boost 1.61 QUIET CONFIG)
if(NOT Boost_FOUND)
  sortbench_leave_out("Boost.Compute" "apt install libboost-dev")
  return()
endif()

sortbench_add_plugin(peer-boost plugin.cpp)
target_link_libraries(peer-boost PRIVATE Boost::boost OpenCL::OpenCL)
target_compile_definitions(peer-boost PRIVATE
  CL_TARGET_OPENCL_VERSION=120 BOOST_RELEASE="${Boost_VERSION}")
# The host only queues kernels, and optimising it further only slows the build.
target_compile_options(peer-boost PRIVATE -Og)
