cmake_minimum_required(VERSION 3.22)
project(mine LANGUAGES C)

find_package(sortbench REQUIRED)
find_package(Vulkan REQUIRED)

# The shader becomes a list of SPIR-V words, which mine.c includes.
add_custom_command(
  OUTPUT rank_sort.inc
  COMMAND Vulkan::glslc --target-env=vulkan1.2 -O -mfmt=c -o rank_sort.inc
          ${PROJECT_SOURCE_DIR}/rank_sort.comp
  DEPENDS rank_sort.comp
  VERBATIM)

sortbench_add_plugin(mine mine.c ${PROJECT_BINARY_DIR}/rank_sort.inc)
target_include_directories(mine PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(mine PRIVATE Vulkan::Vulkan)
