# The Python package. Its folder is also the prefix of the program, so a wheel is one install tree.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

set(package ${CMAKE_CURRENT_BINARY_DIR}/sortbench)

# One module serves every CPython from 3.10 on.
function(add_python_module name folder)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE Python::Module sortbench_plugin_header)
  target_compile_definitions(${name} PRIVATE Py_LIMITED_API=0x030A0000 PY_SSIZE_T_CLEAN)
  file(RELATIVE_PATH to_libraries ${package}/${folder} ${package}/lib)
  set_target_properties(${name} PROPERTIES
    PREFIX ""
    SUFFIX .abi3.so
    LIBRARY_OUTPUT_DIRECTORY ${package}/${folder}
    INSTALL_RPATH $ORIGIN/${to_libraries})
  add_dependencies(without-cuda-kernels ${name})
  if(SKBUILD)
    install(TARGETS ${name} LIBRARY DESTINATION ${folder})
  endif()
endfunction()

add_python_module(_native . native/operations.c native/problem.c)
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR}/kernels/cuda/include)
target_compile_definitions(_native PRIVATE SB_VERSION="${PROJECT_VERSION}")
target_link_libraries(_native PRIVATE ${CMAKE_DL_LIBS})

add_python_module(_harness _worker
  native/dlpack.c native/hooks.c native/problem.c native/tables.c native/worker.c)
target_link_libraries(_harness PRIVATE harness)

if(SKBUILD)
  # A plugin's run path finds only the libraries that it names itself, and Highway is two.
  if(TARGET peer-vqsort)
    target_link_options(peer-vqsort PRIVATE LINKER:--no-as-needed)
  endif()
  # Last, once the program and its plugins are in place.
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${PROJECT_SOURCE_DIR}]] CALL install
    CODE [[set(link_folders ${harness_libraries_LIBRARY_DIRS})]]
    SCRIPT [[${CMAKE_CURRENT_SOURCE_DIR}/BringLibraries.cmake]])")
  return()
endif()

# Without a wheel, the build folder holds the same package, for the tests: PYTHONPATH=BUILD/python
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} sortbench/*.py)
foreach(source IN LISTS sources)
  add_custom_command(OUTPUT ${source} DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${source}
    VERBATIM)
endforeach()
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
add_custom_target(python-sources ALL DEPENDS ${sources})
file(MAKE_DIRECTORY ${package})
foreach(folder bin lib)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/${folder} ${package}/${folder} SYMBOLIC)
endforeach()
foreach(folder libexec peers)
  file(CREATE_LINK ${package}/${folder} ${PROJECT_BINARY_DIR}/${folder} SYMBOLIC)
endforeach()
