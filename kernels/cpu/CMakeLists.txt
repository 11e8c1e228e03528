sortbench_add_plugin(kernels-cpu
  auto.c bit_range.c count.c leaf.c order_row.c plugin.c presorted.c quicksort.c reference.c scatter.c select.c
  short_keys.c sort.c ties.c transpose.c vector/scalar.c)
target_link_libraries(kernels-cpu PRIVATE OpenMP::OpenMP_C)

# Only these two files hold newer instructions, and plugin.c checks the processor before using them.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(kernels-cpu PRIVATE vector/avx2.c vector/avx512.c)
  target_compile_definitions(kernels-cpu PRIVATE SORTBENCH_X86_VECTORS)
  set_source_files_properties(vector/avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mbmi2")
  set_source_files_properties(vector/avx512.c PROPERTIES COMPILE_OPTIONS
    "-mavx512f;-mavx512bw;-mavx512dq;-mavx512vl;-mbmi2;-mprefer-vector-width=512")
endif()
