# Language levels, warnings and sanitizers for every target.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
foreach(language C CXX CUDA)
  set(CMAKE_${language}_VISIBILITY_PRESET hidden)
endforeach()

set(host_code "$<COMPILE_LANGUAGE:C,CXX>")
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
add_compile_options(
  "$<${host_code}:-Wall;-Wextra;-Wshadow;-Wvla;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
  "$<$<COMPILE_LANG_AND_ID:C,GNU>:-Wno-format-truncation>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall>")

if(SORTBENCH_WERROR)
  add_compile_options("$<${host_code}:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

if(SORTBENCH_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options("$<${host_code}:${sanitizers}>")
  # The tests start many thousands of processes. So that each touches fewer pages, a program is not
  # relocated and holds the one runtime, where its plugins find it.
  set(for_programs ${sanitizers} -no-pie)
  if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    list(APPEND for_programs -static-libasan -static-libubsan
         "LINKER:--export-dynamic-symbol=__*san_*")
  endif()
  add_link_options("$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${for_programs}>")
endif()
