# How a plugin is built, and how the build says what it left out.

add_library(sortbench_plugin_header INTERFACE)
target_include_directories(sortbench_plugin_header INTERFACE ${PROJECT_SOURCE_DIR}/harness/include)

# What a machine with no NVIDIA GPU can run, which builds in a fraction of the time.
add_custom_target(without-cuda-kernels DEPENDS sortbench)

# sortbench_add_plugin(NAME SOURCES...) leaves lib/sortbench/NAME.so, which exports one symbol.
function(sortbench_add_plugin name)
  set(exports ${PROJECT_SOURCE_DIR}/cmake/plugin.map)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE sortbench_plugin_header)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_options(${name} PRIVATE "LINKER:--version-script=${exports}")
  # A missing source then fails the build, and not the loading. Clang links no sanitizer to a module.
  if(NOT SORTBENCH_SANITIZE)
    target_link_options(${name} PRIVATE LINKER:--no-undefined)
  endif()
  set_target_properties(${name} PROPERTIES
    PREFIX ""
    LINK_DEPENDS ${exports}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sortbench)
  if(NOT name MATCHES "^(kernels-cuda|peer-cub|rival-.*|cuda-limited)$")
    add_dependencies(without-cuda-kernels ${name})
  endif()
endfunction()

function(sortbench_leave_out what remedy)
  set_property(GLOBAL APPEND PROPERTY SORTBENCH_LEFT_OUT "${what}: ${remedy}")
endfunction()

# Also written to a file, so that scripts/build can repeat it after the compiler's output.
function(sortbench_report_left_out)
  get_property(parts GLOBAL PROPERTY SORTBENCH_LEFT_OUT)
  set(report "")
  foreach(part IN LISTS parts)
    message(STATUS "Left out ${part}")
    string(APPEND report "Left out ${part}\n")
  endforeach()
  file(WRITE ${PROJECT_BINARY_DIR}/left-out.txt "${report}")
endfunction()
