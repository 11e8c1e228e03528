# Finds the optional GPU APIs. SORTBENCH_APIS lists the backends that will be built.

set(SORTBENCH_APIS cpu)
set(plugin_folder ${PROJECT_BINARY_DIR}/lib/sortbench)

# The file tells the program that this backend exists, so that sweeps that name it still run.
function(leave_out_api api title remedy)
  if(api IN_LIST SORTBENCH_APIS)
    file(REMOVE ${plugin_folder}/backend-${api}.absent)
    return()
  endif()
  string(TOUPPER SORTBENCH_${api} option)
  if(NOT ${option})
    set(remedy "configure with -D${option}=ON")
  endif()
  sortbench_leave_out(${title} "${remedy}")
  file(WRITE ${plugin_folder}/backend-${api}.absent "not in this build; ${remedy}, then rebuild\n")
  file(REMOVE ${plugin_folder}/backend-${api}.so ${plugin_folder}/kernels-${api}.so)
endfunction()

if(SORTBENCH_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    include(CudaSettings)
    list(APPEND SORTBENCH_APIS cuda)
  else()
    unset(CMAKE_CUDA_COMPILER CACHE) # look again next time
  endif()
endif()
leave_out_api(cuda CUDA
  "install the CUDA Toolkit (developer.nvidia.com/cuda-downloads) and put nvcc on PATH")

if(SORTBENCH_VULKAN)
  find_package(Vulkan QUIET)
  if(Vulkan_FOUND AND Vulkan_GLSLC_EXECUTABLE)
    list(APPEND SORTBENCH_APIS vulkan)
  endif()
endif()
leave_out_api(vulkan Vulkan "apt install libvulkan-dev glslc")

if(SORTBENCH_OPENCL)
  find_package(OpenCL QUIET)
  if(OpenCL_FOUND)
    list(APPEND SORTBENCH_APIS opencl)
  endif()
endif()
leave_out_api(opencl OpenCL "apt install ocl-icd-opencl-dev")
