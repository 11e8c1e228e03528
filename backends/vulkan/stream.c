/* The read roof, fast copies and the cache flush, which are all one shader. */
#include "backends/portable/flush.h"
#include "device.h"

extern const char stream_shader[];
extern const size_t stream_shader_size;

enum {
    VECTOR_BYTES = 16,
    VECTORS_PER_GROUP = 256 * 4,                     /* as in stream.comp */
    VECTORS_PER_DISPATCH = 65535 * VECTORS_PER_GROUP /* every device allows this many groups */
};

typedef struct stream_command {
    const sb_buffer *from;
    const sb_buffer *to; /* or NULL */
} stream_command;

typedef struct stream_arguments {
    VkDeviceAddress source;
    VkDeviceAddress target;
    uint32_t count;
    uint32_t copies;
} stream_arguments;

static void record_stream(const sb_device *device, VkCommandBuffer commands, const void *argument)
{
    const stream_command *stream = argument;
    const vulkan_pipeline *pipeline = &device->stream_pipeline;
    const VkDeviceAddress source = vulkan_address(&device->handles, stream->from);
    const VkDeviceAddress target = stream->to ? vulkan_address(&device->handles, stream->to) : 0;
    const uint64_t vectors = stream->from->bytes / VECTOR_BYTES;

    vk.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->handle);
    for (uint64_t done = 0; done < vectors; done += VECTORS_PER_DISPATCH) {
        const uint64_t left = vectors - done;
        const stream_arguments arguments = {
            .source = source + done * VECTOR_BYTES,
            .target = target + done * VECTOR_BYTES,
            .count = left < VECTORS_PER_DISPATCH ? (uint32_t)left : VECTORS_PER_DISPATCH,
            .copies = stream->to != NULL};
        vk.CmdPushConstants(commands, pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                            sizeof arguments, &arguments);
        vk.CmdDispatch(commands, (arguments.count - 1) / VECTORS_PER_GROUP + 1, 1, 1);
    }
}

sb_status vulkan_prepare_streams(sb_device *device, sb_message *message)
{
    const vulkan_shader shader = {stream_shader, stream_shader_size, sizeof(stream_arguments)};
    return vulkan_create_pipeline(&device->handles, &shader, &device->stream_pipeline, message);
}

sb_status vulkan_read(sb_device *device, const sb_buffer *from, double *nanoseconds,
                      sb_message *message)
{
    return vulkan_run(device, record_stream, &(stream_command){from}, nanoseconds, message);
}

/* A GPU's transfer engines reach only a part of its bandwidth. */
sb_status vulkan_copy(sb_device *device, const sb_buffer *to, const sb_buffer *from,
                      double *nanoseconds, sb_message *message)
{
    if (device->info.kind == SB_DEVICE_SOFTWARE ||
        (to->offset | from->offset | from->bytes) % VECTOR_BYTES != 0)
        return vulkan_transfer(device, to, from, nanoseconds, message);
    return vulkan_run(device, record_stream, &(stream_command){from, to}, nanoseconds, message);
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
    if (device->info.kind != SB_DEVICE_SOFTWARE)
        return vulkan_read(device, source, NULL, message);
    /* A software device copies many times as fast as its shaders read. */
    const uint64_t half = source->bytes / 2;
    return vulkan_transfer(device, &(sb_buffer){NULL, source->handle, half, half},
                           &(sb_buffer){NULL, source->handle, 0, half}, NULL, message);
}
