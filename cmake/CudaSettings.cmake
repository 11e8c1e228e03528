# Turns on the CUDA language and chooses what it is compiled for.

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "CUDA architectures, 75 or later")
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
