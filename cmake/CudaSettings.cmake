# Turns on the CUDA language and chooses what it is compiled for.

# The oldest supported architecture, as PTX, which the driver can compile for any later card.
set(SORTBENCH_CUDA_FALLBACK 75-virtual)

# This machine's GPUs that nvcc can compile for, or the H100 if there are none.
function(sortbench_find_cuda_architectures result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities ERROR_QUIET TIMEOUT 20)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${capabilities}")
  set(found "")
  foreach(capability IN LISTS capabilities)
    string(REPLACE "." "" architecture ${capability})
    if(architecture GREATER_EQUAL 75 AND known MATCHES "sm_${architecture}\n")
      list(APPEND found ${architecture})
    endif()
  endforeach()
  if(NOT found)
    set(found 90)
  endif()
  list(REMOVE_DUPLICATES found)
  set(${result} ${found} PARENT_SCOPE)
endfunction()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  sortbench_find_cuda_architectures(architectures)
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} ${SORTBENCH_CUDA_FALLBACK}
      CACHE STRING "CUDA architectures, 75 or later")
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
if(NOT SORTBENCH_CUDA_OPTIMISE AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # Such code is ten times as large as it is compressed, which would slow all that handles it.
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--Ofast-compile=max;-Xfatbin=-compress-all>")
  sortbench_leave_out("CUDA's optimisations"
    "configure with -DSORTBENCH_CUDA_OPTIMISE=ON before timing this build")
endif()
message(STATUS "CUDA architectures: ${CMAKE_CUDA_ARCHITECTURES}")
