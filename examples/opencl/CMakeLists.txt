cmake_minimum_required(VERSION 3.22)
project(mine LANGUAGES C)

find_package(sortbench REQUIRED)
find_package(OpenCL REQUIRED)

# The kernel's source becomes a list of characters, which mine.c includes.
set_directory_properties(PROPERTIES CMAKE_CONFIGURE_DEPENDS rank_sort.cl)
file(READ rank_sort.cl digits HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${digits}")
file(CONFIGURE OUTPUT rank_sort.inc CONTENT "{${characters}0}\n")

sortbench_add_plugin(mine mine.c)
target_include_directories(mine PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(mine PRIVATE OpenCL::OpenCL)
