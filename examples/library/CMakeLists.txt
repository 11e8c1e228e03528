cmake_minimum_required(VERSION 3.22)
project(top_k LANGUAGES C CXX)

find_package(sortbench REQUIRED COMPONENTS cuda)
find_package(CUDAToolkit REQUIRED)

add_executable(top_k top_k.c)
target_link_libraries(top_k PRIVATE sortbench::cuda CUDA::cudart_static)
set_target_properties(top_k PROPERTIES LINKER_LANGUAGE CXX) # as the static CUDA runtime needs
