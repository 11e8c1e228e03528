# What `cmake --install` and `cpack` leave. No installed file names the prefix, so it can be moved.
# Libraries go in plain lib/, since the program looks for its plugins in ../lib/sortbench.

set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(generated ${PROJECT_BINARY_DIR}/packaging)

# The build folder is laid out as a prefix too.
file(MAKE_DIRECTORY ${generated} ${PROJECT_BINARY_DIR}/share/sortbench)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs ${PROJECT_BINARY_DIR}/share/sortbench/configs
     SYMBOLIC)

add_executable(describe-commands ${packaging}/describe_commands.c)
target_link_libraries(describe-commands PRIVATE harness)
foreach(file sortbench.1 completion.bash)
  set(template ${generated}/template-${file})
  configure_file(${packaging}/${file} ${template} @ONLY)
  add_custom_command(
    OUTPUT ${generated}/${file}
    COMMAND describe-commands ${template} ${generated}/${file}
    DEPENDS describe-commands ${template}
    VERBATIM)
endforeach()
add_custom_target(manual ALL DEPENDS ${generated}/sortbench.1 ${generated}/completion.bash)
add_dependencies(without-cuda-kernels manual)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(${generated}/sortbenchConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion)
foreach(name sortbench sortbench-cuda)
  configure_file(${packaging}/${name}.pc.in ${generated}/${name}.pc @ONLY)
endforeach()

install(TARGETS sortbench RUNTIME DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/sortbench DESTINATION lib USE_SOURCE_PERMISSIONS)
install(DIRECTORY harness/include/sortbench DESTINATION include)
install(DIRECTORY configs plots examples DESTINATION share/sortbench
        PATTERN build EXCLUDE PATTERN reference EXCLUDE PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/sortbench)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/sortbench)
install(DIRECTORY plots/reference DESTINATION share/doc/sortbench/plots) # what the manual shows
file(GLOB stored_runs CONFIGURE_DEPENDS results/*.csv results/*.md)
install(FILES ${stored_runs} DESTINATION share/doc/sortbench/results) # and what it links to
install(FILES ${generated}/sortbench.1 DESTINATION share/man/man1)
install(FILES ${generated}/completion.bash DESTINATION share/bash-completion/completions
        RENAME sortbench)
install(FILES ${generated}/sortbench.pc DESTINATION lib/pkgconfig)
install(FILES ${packaging}/sortbenchConfig.cmake ${packaging}/sortbenchEmbed.cmake
              ${generated}/sortbenchConfigVersion.cmake
        DESTINATION lib/cmake/sortbench)
if(TARGET sortbench-cuda)
  # The target without-cuda-kernels leaves the library unbuilt, and then none of it is installed.
  set(beside_library ${generated}/cuda-library)
  add_custom_target(cuda-library-files ALL
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/kernels/cuda/include
            ${beside_library}/include
    COMMAND ${CMAKE_COMMAND} -E copy ${generated}/sortbench-cuda.pc
            ${beside_library}/lib/pkgconfig/sortbench-cuda.pc
    VERBATIM)
  add_dependencies(cuda-library-files sortbench-cuda)
  install(TARGETS sortbench-cuda LIBRARY DESTINATION lib OPTIONAL)
  install(DIRECTORY ${beside_library}/ DESTINATION . OPTIONAL)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The sortbench maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Proves the output of CUDA, Vulkan, OpenCL and CPU kernels right, records
their timings in SQLite, gates regressions and draws plots.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libsqlite3-0 (>= 3.35)") # for the SQL, which shlibdeps cannot see
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot")
# The backends open these at run time, and say so when one is absent.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libvulkan1, ocl-icd-libopencl1")
include(CPack)
