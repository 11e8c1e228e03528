find_package(cmocka REQUIRED)

# Each file in unit/ is one cmocka program.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE harness ${CMOCKA_LIBRARIES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY unit)
endforeach()

# Each folder in plugins/ is one plugin, kept apart from the real ones.
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true plugins/*)
foreach(folder IN LISTS folders)
  cmake_path(GET folder STEM name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  if(sources)
    sortbench_add_plugin(${name} ${sources})
    target_link_libraries(${name} PRIVATE m)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY plugins)
  endif()
endforeach()

add_library(nvidia_driver MODULE nvidia_driver.c)

if(TARGET sortbench-cuda)
  add_subdirectory(cuda)
endif()

if("vulkan" IN_LIST SORTBENCH_APIS)
  add_executable(compile_shaders compile_shaders.c)
  target_link_libraries(compile_shaders PRIVATE sortbench_plugin_header Vulkan::Vulkan ${CMAKE_DL_LIBS})
  target_link_options(compile_shaders PRIVATE LINKER:--export-dynamic-symbol=vkCreateShaderModule)
endif()

if(TARGET portable-plans)
  add_executable(portable_scratch portable_scratch.c)
  target_link_libraries(portable_scratch PRIVATE portable-plans)
  target_include_directories(portable_scratch PRIVATE ${PROJECT_SOURCE_DIR})
endif()

# scripts/fuzz links and runs these with clang. Compiling them here keeps them current and linted.
file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/*.c)
add_library(fuzz-targets OBJECT ${fuzz_targets})
target_link_libraries(fuzz-targets PRIVATE harness)

if(SORTBENCH_SANITIZE)
  target_sources(sortbench PRIVATE keep_libraries_loaded.c)
  target_link_options(sortbench PRIVATE LINKER:--export-dynamic-symbol=dlclose)
endif()
