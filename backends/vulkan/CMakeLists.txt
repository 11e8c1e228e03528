# sortbench_embed_shader(TARGET SYMBOL SOURCE [glslc options...]) embeds SOURCE as SPIR-V.
function(sortbench_embed_shader target symbol source)
  set(binary ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.spv)
  add_custom_command(
    OUTPUT ${binary}
    COMMAND Vulkan::glslc -fshader-stage=compute --target-env=vulkan1.2 -Werror ${ARGN}
            -MD -MF ${binary}.d -o ${binary} ${source}
    DEPENDS ${source}
    DEPFILE ${binary}.d
    COMMENT "Compiling shader ${symbol}"
    VERBATIM)
  sortbench_embed(${target} ${symbol} ${binary})
endfunction()

# The calls into Vulkan, which the kernels use too.
add_library(vulkan-calls STATIC calls.c)
target_include_directories(vulkan-calls PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(vulkan-calls PUBLIC portable-host Vulkan::Headers)

sortbench_add_plugin(backend-vulkan backend.c commands.c device.c discovery.c memory.c stream.c)
target_link_libraries(backend-vulkan PRIVATE vulkan-calls nvidia-host)
sortbench_embed_shader(backend-vulkan stream_shader ${CMAKE_CURRENT_SOURCE_DIR}/stream.comp)
