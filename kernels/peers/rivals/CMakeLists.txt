# The top-k libraries of inference servers, from the wheels that scripts/get-rivals unpacks.
set(SORTBENCH_RIVALS_DIR "" CACHE PATH "The folder that scripts/get-rivals filled")
set(SORTBENCH_SGLANG_CLUSTERS "30;7" CACHE STRING
    "How many clusters the card runs at once: of 8 blocks, two to a multiprocessor, and of 16, one")
if(NOT cuda IN_LIST SORTBENCH_APIS OR NOT SORTBENCH_RIVALS_DIR)
  return()
endif()

set(wheels ${SORTBENCH_RIVALS_DIR})
foreach(package flashinfer_python sglang apache_tvm_ffi libraft_cu13 librmm_cu13 rapids_logger)
  file(GLOB record ${wheels}/${package}-*.dist-info)
  string(REGEX REPLACE ".*-([^-]+)\\.dist-info$" "\\1" ${package} "${record}")
endforeach()
if(NOT flashinfer_python)
  message(FATAL_ERROR "SORTBENCH_RIVALS_DIR: ${wheels} lacks FlashInfer, whose headers all the "
                      "rivals need; run scripts/get-rivals ${wheels}")
endif()

set(flashinfer ${wheels}/flashinfer/data)
set(cccl ${flashinfer}/cccl/cub ${flashinfer}/cccl/libcudacxx/include ${flashinfer}/cccl/thrust)
set(sglang_jit ${wheels}/sglang/kernels/jit)

# CMake knows neither sm_90a nor CUDA's C++20 before 3.26. The warnings are the libraries' own.
set(CMAKE_CXX_STANDARD 20)
unset(CMAKE_CUDA_STANDARD)
set(CMAKE_CUDA_ARCHITECTURES OFF)
set(for_nvcc "$<COMPILE_LANGUAGE:CUDA>")
add_compile_options("$<${for_nvcc}:-std=c++20;-gencode=arch=compute_90a,code=sm_90a;-w>"
                    "$<${for_nvcc}:--expt-relaxed-constexpr;--extended-lambda;--compress-mode=size>")
add_compile_definitions(CCCL_DISABLE_NVTX)

add_library(rival-hooks STATIC hooks.cpp helpers.cu)
target_include_directories(rival-hooks PRIVATE ${flashinfer}/include ${cccl})
target_link_libraries(rival-hooks PUBLIC sortbench_plugin_header CUDA::cudart_static)

function(sortbench_add_rival name library)
  cmake_parse_arguments(PARSE_ARGV 2 its "" "" "SOURCES;HEADERS;OPTIONS")
  list(TRANSFORM its_SOURCES PREPEND ${name}/)
  sortbench_add_plugin(rival-${name} ${its_SOURCES})
  target_link_libraries(rival-${name} PRIVATE rival-hooks)
  target_link_options(rival-${name} PRIVATE LINKER:--no-undefined)
  target_include_directories(rival-${name} PRIVATE ${its_HEADERS})
  target_compile_options(rival-${name} PRIVATE "$<${for_nvcc}:${its_OPTIONS}>")
  target_compile_definitions(rival-${name} PRIVATE RIVAL_LIBRARY="${library}")
endfunction()

# Each gets the options that its own build gives it.
sortbench_add_rival(flashinfer "FlashInfer ${flashinfer_python}"
  SOURCES plugin.cpp dispatched.cu clusters.cu
  HEADERS ${flashinfer}/include ${cccl} ${wheels}/tvm_ffi/include
  OPTIONS --use_fast_math)
sortbench_add_rival(cub "CCCL of FlashInfer ${flashinfer_python}" SOURCES plugin.cu HEADERS ${cccl})
sortbench_add_rival(trtllm "TensorRT-LLM of FlashInfer ${flashinfer_python}"
  SOURCES plugin.cu
  HEADERS ${flashinfer}/include ${cccl})

if(sglang AND apache_tvm_ffi)
  list(GET SORTBENCH_SGLANG_CLUSTERS 0 clusters_of_8)
  list(GET SORTBENCH_SGLANG_CLUSTERS 1 clusters_of_16)
  # Mode 1 is its default: exact, with any of equal keys.
  sortbench_add_rival(sglang "SGLang ${sglang}"
    SOURCES plugin.cpp f32.cu bf16.cu
    HEADERS ${sglang_jit}/include ${sglang_jit}/csrc ${wheels}/tvm_ffi/include
    OPTIONS -DSGL_CUDA_ARCH=900 -DSGL_TOPK_MODE=1 -DSGL_TOPK_V2_MAX_C8_OCC2=${clusters_of_8}
            -DSGL_TOPK_V2_MAX_C16_OCC1=${clusters_of_16})
  set(vendor ${sglang_jit}/csrc/deep_select/vendor)
  sortbench_add_rival(deepselect "DeepSelect of SGLang ${sglang}"
    SOURCES plugin.cpp f32.cu bf16.cu
    HEADERS ${vendor} ${vendor}/3rdparty/kerutils/include ${flashinfer}/cutlass/include
    OPTIONS --use_fast_math --ftz=false -Xptxas=--register-usage-level=10)
else()
  sortbench_leave_out("SGLang and DeepSelect" "run scripts/get-rivals ${wheels}")
endif()

if(libraft_cu13 AND librmm_cu13 AND rapids_logger)
  sortbench_add_rival(raft "RAFT ${libraft_cu13}"
    SOURCES plugin.cu
    HEADERS ${wheels}/libraft/include/rapids ${wheels}/libraft/include ${wheels}/librmm/include
            ${wheels}/rapids_logger/include
    OPTIONS -DRAFT_SYSTEM_LITTLE_ENDIAN=1)
  # RMM needs the logger, and finds it only if the plugin names it too.
  target_link_options(rival-raft PRIVATE LINKER:--no-as-needed)
  target_link_libraries(rival-raft PRIVATE ${wheels}/librmm/lib64/librmm.so
                        ${wheels}/rapids_logger/lib64/librapids_logger.so)
else()
  sortbench_leave_out("RAFT" "run scripts/get-rivals ${wheels}")
endif()
