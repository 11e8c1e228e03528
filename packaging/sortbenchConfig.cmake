# find_package(sortbench) gives:
#   sortbench_add_plugin(NAME SOURCES...)   builds NAME.so, for --plugin
#   sortbench::plugin                       the plugin header
#   sortbench::sortbench                    the program
#   sortbench::cuda                         the CUDA kernels as a library (the component `cuda`)

get_filename_component(_sortbench_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET sortbench::plugin)
  add_library(sortbench::plugin INTERFACE IMPORTED)
  target_include_directories(sortbench::plugin INTERFACE "${_sortbench_prefix}/include")

  add_executable(sortbench::sortbench IMPORTED)
  set_target_properties(sortbench::sortbench PROPERTIES
    IMPORTED_LOCATION "${_sortbench_prefix}/bin/sortbench")

  if(EXISTS "${_sortbench_prefix}/lib/libsortbench-cuda.so.1")
    add_library(sortbench::cuda SHARED IMPORTED)
    set_target_properties(sortbench::cuda PROPERTIES
      IMPORTED_LOCATION "${_sortbench_prefix}/lib/libsortbench-cuda.so.1"
      INTERFACE_LINK_LIBRARIES sortbench::plugin)
  endif()
endif()

foreach(_sortbench_component IN LISTS sortbench_FIND_COMPONENTS)
  if(TARGET sortbench::${_sortbench_component})
    set(sortbench_${_sortbench_component}_FOUND TRUE)
  elseif(sortbench_FIND_REQUIRED_${_sortbench_component})
    set(sortbench_FOUND FALSE)
    set(sortbench_NOT_FOUND_MESSAGE
        "the sortbench in ${_sortbench_prefix} was built without '${_sortbench_component}'")
  endif()
endforeach()

function(sortbench_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE sortbench::plugin)
  set_target_properties(${name} PROPERTIES
    PREFIX ""
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden
    CUDA_VISIBILITY_PRESET hidden)
endfunction()
