#include "script.h"

#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters): these hooks have little to do

static sb_status count_devices(uint32_t *count, sb_message *message)
{
    *count = 1;
    return SB_OK;
}

static sb_status describe_device(uint32_t index, sb_device_info *info, sb_message *message)
{
    (void)snprintf(info->name, sizeof info->name, "%s", machine.name);
    info->kind = machine.is_gpu ? SB_DEVICE_GPU : SB_DEVICE_CPU;
    info->memory_bytes = (uint64_t)(machine.is_gpu ? 64 : 1) << 30;
    return SB_OK;
}

static sb_status open_device(const sb_device_options *options, sb_device **device,
                             sb_message *message)
{
    *device = (sb_device *)&machine;
    return SB_OK;
}

static void close_device(sb_device *device)
{
}

static sb_status allocate(sb_device *device, uint64_t bytes, sb_buffer *buffer, sb_message *message)
{
    /* Refusing the bandwidth test its buffers keeps `run` quick. */
    void *data = bytes <= 1 << 20 ? aligned_alloc(256, bytes) : NULL;
    *buffer = (sb_buffer){data, data, 0, bytes};
    return data ? SB_OK : sb_fail(message, SB_OUT_OF_MEMORY, "out of host memory");
}

static void release(sb_device *device, const sb_buffer *buffer)
{
    free(buffer->handle);
}

static sb_status read_buffer(sb_device *device, const sb_buffer *from, double *nanoseconds,
                             sb_message *message)
{
    if (nanoseconds)
        *nanoseconds = 1;
    return SB_OK;
}

static sb_status download(sb_device *device, void *to, const sb_buffer *from, double *nanoseconds,
                          sb_message *message)
{
    memcpy(to, from->data, from->bytes);
    return read_buffer(device, from, nanoseconds, message);
}

static sb_status upload(sb_device *device, const sb_buffer *to, const void *from,
                        double *nanoseconds, sb_message *message)
{
    memcpy(to->data, from, to->bytes);
    return read_buffer(device, to, nanoseconds, message);
}

static sb_status copy(sb_device *device, const sb_buffer *to, const sb_buffer *from,
                      double *nanoseconds, sb_message *message)
{
    return download(device, to->data, from, nanoseconds, message);
}

static sb_status fill(sb_device *device, const sb_buffer *to, uint8_t byte, sb_message *message)
{
    memset(to->data, byte, to->bytes);
    return SB_OK;
}

static sb_status flush_cache(sb_device *device, sb_message *message)
{
    return SB_OK;
}

static sb_status time_work(sb_device *device, sb_work *work, sb_message *message)
{
    const sb_status status = work->set_up ? work->set_up(work->context, message) : SB_OK;
    work->nanoseconds = machine.launch_nanoseconds;
    return status == SB_OK ? work->enqueue(work->context, message) : status;
}

// NOLINTEND(misc-unused-parameters)

const sb_backend scripted_backend = {
    SB_TABLE(sb_backend),
    .name = "scripted",
    .count_devices = count_devices,
    .describe_device = describe_device,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .copy = copy,
    .fill = fill,
    .read = read_buffer,
    .flush_cache = flush_cache,
    .time = time_work,
};
