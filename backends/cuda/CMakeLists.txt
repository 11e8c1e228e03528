sortbench_add_plugin(backend-cuda backend.c graph.c guarded.c kernels.cu memory.c timer.c transfer.c)
target_link_libraries(backend-cuda PRIVATE CUDA::cudart_static OpenMP::OpenMP_C nvidia-host)

# Other people's kernels need this backend on any card, whatever ours were compiled for.
set(architectures ${CMAKE_CUDA_ARCHITECTURES})
list(FILTER architectures INCLUDE REGEX "^[0-9]")
list(APPEND architectures ${SORTBENCH_CUDA_FALLBACK})
list(REMOVE_DUPLICATES architectures)
set_target_properties(backend-cuda PROPERTIES CUDA_ARCHITECTURES "${architectures}")
