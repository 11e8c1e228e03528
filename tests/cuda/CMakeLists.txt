# tests/test_cuda.py runs these.

add_executable(cuda-plans plans.cu)
target_link_libraries(cuda-plans PRIVATE sortbench_cuda_algorithms)

sortbench_add_plugin(cuda-stray stray.cu)
sortbench_add_plugin(cuda-captured captured.cu)
set_target_properties(cuda-stray cuda-captured PROPERTIES LIBRARY_OUTPUT_DIRECTORY ../plugins)

# Green contexts came in 12.4, and streams made for them in 12.5.
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.5)
  find_package(Threads REQUIRED)
  add_executable(cuda-library library.cu)
  target_include_directories(cuda-library PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(cuda-library PRIVATE
    sortbench-cuda sortbench_plugin_header CUDA::cuda_driver Threads::Threads)

  sortbench_add_plugin(cuda-limited limited.cu)
  target_link_libraries(cuda-limited PRIVATE sortbench_cuda_algorithms CUDA::cuda_driver)
  set_target_properties(cuda-limited PROPERTIES LIBRARY_OUTPUT_DIRECTORY ../plugins)
endif()
