pkg_check_modules(harness_libraries REQUIRED IMPORTED_TARGET sqlite3>=3.35 yaml-0.1 jansson)

# Everything but main, so that unit tests and fuzzers can link to it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(harness STATIC ${sources})
target_include_directories(harness PUBLIC
  common define measure record drive present . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(harness PUBLIC SB_VERSION="${PROJECT_VERSION}")
# A fused multiply-add would make generated keys differ between machines, and errno would keep their
# square roots out of vectors.
target_compile_options(harness PRIVATE -ffp-contract=off -fno-math-errno)
target_link_libraries(harness PUBLIC
  sortbench_plugin_header PkgConfig::harness_libraries OpenMP::OpenMP_C m ${CMAKE_DL_LIBS})

file(GLOB statements CONFIGURE_DEPENDS */*/sql/*.sql)
set(declarations "")
foreach(statement IN LISTS statements)
  cmake_path(GET statement STEM name)
  sortbench_embed(harness sb_sql_${name} ${statement})
  string(APPEND declarations "extern const char sb_sql_${name}[];\n")
endforeach()
file(CONFIGURE OUTPUT embedded_sql.h CONTENT "${declarations}")

foreach(name page lines dots bars cells)
  sortbench_embed(harness sb_plot_${name} ${PROJECT_SOURCE_DIR}/plots/${name}.gp)
endforeach()

foreach(ending html css js)
  sortbench_embed(harness sb_report_${ending} present/report/page.${ending})
endforeach()

add_executable(sortbench main.c)
target_link_libraries(sortbench PRIVATE harness)
set_target_properties(sortbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
