/* The dull hooks of a pretend device, whose memory is the host's and moves a byte a nanosecond. */
#ifndef TESTS_HOST_DEVICE_H
#define TESTS_HOST_DEVICE_H

#include <sortbench/plugin.h>

#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters): these hooks have little to do

enum { LAUNCH_NS = 2000 };

static inline sb_status count_devices(uint32_t *count, sb_message *message)
{
    *count = 1;
    return SB_OK;
}

static inline void close_device(sb_device *device)
{
}

static inline sb_status allocate(sb_device *device, uint64_t bytes, sb_buffer *buffer,
                                 sb_message *message)
{
    *buffer = (sb_buffer){.data = aligned_alloc(256, bytes), .bytes = bytes};
    return buffer->data ? SB_OK : sb_fail(message, SB_OUT_OF_MEMORY, "out of host memory");
}

static inline void release(sb_device *device, const sb_buffer *buffer)
{
    free(buffer->data);
}

static inline sb_status move(void *to, const void *from, uint64_t bytes, double *nanoseconds)
{
    if (to)
        memcpy(to, from, bytes);
    if (nanoseconds)
        *nanoseconds = LAUNCH_NS + (double)bytes;
    return SB_OK;
}

static inline sb_status upload(sb_device *device, const sb_buffer *to, const void *from,
                               double *nanoseconds, sb_message *message)
{
    return move(to->data, from, to->bytes, nanoseconds);
}

static inline sb_status download(sb_device *device, void *to, const sb_buffer *from,
                                 double *nanoseconds, sb_message *message)
{
    return move(to, from->data, from->bytes, nanoseconds);
}

static inline sb_status copy(sb_device *device, const sb_buffer *to, const sb_buffer *from,
                             double *nanoseconds, sb_message *message)
{
    return move(to->data, from->data, to->bytes, nanoseconds);
}

static inline sb_status read_all(sb_device *device, const sb_buffer *from, double *nanoseconds,
                                 sb_message *message)
{
    return move(NULL, NULL, from->bytes, nanoseconds);
}

static inline sb_status fill(sb_device *device, const sb_buffer *to, uint8_t byte,
                             sb_message *message)
{
    memset(to->data, byte, to->bytes);
    return SB_OK;
}

static inline sb_status flush_cache(sb_device *device, sb_message *message)
{
    return SB_OK;
}

// NOLINTEND(misc-unused-parameters)

#define HOST_DEVICE_HOOKS                                                                          \
    .count_devices = count_devices, .close = close_device, .release = release, .upload = upload,   \
    .download = download, .copy = copy, .fill = fill, .read = read_all, .flush_cache = flush_cache

#endif
