/* The read roof and the cache flush, which are the same shader. */
#include "backends/portable/flush.h"
#include "device.h"

extern const char read_shader[];
extern const size_t read_shader_size;

enum {
    VECTOR_BYTES = 16,
    VECTORS_PER_GROUP = 256 * 8,                     /* as in read.comp */
    VECTORS_PER_DISPATCH = 65535 * VECTORS_PER_GROUP /* every device allows this many groups */
};

typedef struct read_arguments {
    VkDeviceAddress source;
    uint32_t count;
    uint32_t never;
} read_arguments;

static void record_read(sb_device *device, const void *argument)
{
    const sb_buffer *from = argument;
    VkCommandBuffer commands = device->handles.command_buffer;
    const VkDeviceAddress start = vulkan_address(&device->handles, from);
    const uint64_t vectors = from->bytes / VECTOR_BYTES;

    vk.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, device->read_pipeline.handle);
    for (uint64_t done = 0; done < vectors; done += VECTORS_PER_DISPATCH) {
        const uint64_t left = vectors - done;
        const read_arguments arguments = {
            .source = start + done * VECTOR_BYTES,
            .count = left < VECTORS_PER_DISPATCH ? (uint32_t)left : VECTORS_PER_DISPATCH};
        vk.CmdPushConstants(commands, device->read_pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                            sizeof arguments, &arguments);
        vk.CmdDispatch(commands, (arguments.count - 1) / VECTORS_PER_GROUP + 1, 1, 1);
    }
}

sb_status vulkan_prepare_reads(sb_device *device, sb_message *message)
{
    const vulkan_shader shader = {read_shader, read_shader_size, sizeof(read_arguments)};
    return vulkan_create_pipeline(&device->handles, &shader, &device->read_pipeline, message);
}

sb_status vulkan_read(sb_device *device, const sb_buffer *from, double *nanoseconds,
                      sb_message *message)
{
    return vulkan_run(device, record_read, from, nanoseconds, message);
}

sb_status vulkan_flush_cache(sb_device *device, sb_message *message)
{
    sb_buffer *source = &device->flush_source;
    if (!source->handle) {
        /* Pages that were never written may all be one page of zeros. */
        sb_status status = vulkan_allocate(device, flush_bytes(&device->info), source, message);
        if (status == SB_OK)
            status = vulkan_fill(device, source, 0x5a, message);
        if (status != SB_OK)
            return status;
    }
    return vulkan_read(device, source, NULL, message);
}
