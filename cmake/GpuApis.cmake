# Finds the optional GPU APIs. SORTBENCH_APIS lists the backends that will be built.

set(SORTBENCH_APIS cpu)

if(SORTBENCH_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    include(CudaSettings)
    list(APPEND SORTBENCH_APIS cuda)
  else()
    unset(CMAKE_CUDA_COMPILER CACHE) # look again next time
    sortbench_leave_out(CUDA
      "install the CUDA Toolkit (developer.nvidia.com/cuda-downloads) and put nvcc on PATH")
  endif()
endif()

if(SORTBENCH_VULKAN)
  find_package(Vulkan QUIET)
  if(Vulkan_FOUND AND Vulkan_GLSLC_EXECUTABLE)
    list(APPEND SORTBENCH_APIS vulkan)
  else()
    sortbench_leave_out(Vulkan "apt install libvulkan-dev glslc")
  endif()
endif()

if(SORTBENCH_OPENCL)
  find_package(OpenCL QUIET)
  if(OpenCL_FOUND)
    list(APPEND SORTBENCH_APIS opencl)
  else()
    sortbench_leave_out(OpenCL "apt install ocl-icd-opencl-dev")
  endif()
endif()
