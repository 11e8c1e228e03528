# The kernels that Vulkan and OpenCL share. Each API adds a dialect and an api.c.
add_library(portable-plans STATIC
  argmax.c arrays.c auto.c bitonic.c filter.c partition.c plan.c radix.c sample.c select.c
  settings.c shortlist.c subwarp.c thresholds.c tuning.c)
target_link_libraries(portable-plans PUBLIC portable-host)
add_library(kernels-portable OBJECT plugin.c)
target_link_libraries(kernels-portable PUBLIC portable-plans)

# sortbench_assemble_kernels(DIALECT MAIN NAMES) writes the whole source of each portable kernel to
# NAME.source in the current binary folder, and lists the names in the variable NAMES.
function(sortbench_assemble_kernels dialect main names)
  set(portable ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  file(GLOB kernels CONFIGURE_DEPENDS ${portable}/device/*.kernel)
  file(GLOB includes CONFIGURE_DEPENDS ${portable}/device/*.inc ${portable}/device/*.h)
  set(found "")
  foreach(kernel IN LISTS kernels)
    cmake_path(GET kernel STEM name)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.source)
    set(parts ${CMAKE_CURRENT_SOURCE_DIR}/${dialect} ${portable}/device/keys.inc
        ${portable}/device/rows.inc ${portable}/device/sizes.inc ${kernel}
        ${CMAKE_CURRENT_SOURCE_DIR}/${main})
    add_custom_command(
      OUTPUT ${source}
      COMMAND ${CMAKE_COMMAND} "-DPARTS=${parts}" -DPROGRAM=${name} -DOUTPUT=${source}
              -P ${portable}/Assemble.cmake
      DEPENDS ${parts} ${includes} ${portable}/Assemble.cmake
      COMMENT "Assembling kernel ${name}"
      VERBATIM)
    list(APPEND found ${name})
  endforeach()
  set(${names} ${found} PARENT_SCOPE)
endfunction()
