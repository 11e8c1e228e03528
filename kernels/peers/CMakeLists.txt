# This puts -std in the compile commands, which clang-tidy needs.
set(CMAKE_CXX_EXTENSIONS OFF)

# Each folder adapts one library, and builds only where that library is found.
file(GLOB peers CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(peer IN LISTS peers)
  cmake_path(GET peer PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
