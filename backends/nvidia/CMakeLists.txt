# What every backend asks of NVIDIA's driver, whichever API it uses.
add_library(nvidia-host STATIC clock_hold.c monitor.c)
target_include_directories(nvidia-host PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(nvidia-host PUBLIC portable-host)
