# The calls into OpenCL, which the kernels use too.
add_library(opencl-calls STATIC calls.c program.c)
target_include_directories(opencl-calls PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(opencl-calls SYSTEM PUBLIC ${OpenCL_INCLUDE_DIRS})
target_link_libraries(opencl-calls PUBLIC portable-host)

sortbench_add_plugin(backend-opencl backend.c device.c discovery.c memory.c timer.c)
target_link_libraries(backend-opencl PRIVATE opencl-calls nvidia-host m)
sortbench_embed(backend-opencl utilities_source utilities.cl)
