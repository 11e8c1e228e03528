/*
 * Bugs that need more of a device than the CPU has. The backend `toy` has memory that the host
 * must copy, three subgroup sizes, a second stream, and a clock that counts bytes moved.
 */
#include "faulty.h"

#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters): these hooks have little to do

enum { USUAL_SUBGROUP = 32, LAUNCH_NS = 2000 };

struct sb_device {
    uint32_t subgroup_size;
    uint64_t timed_bytes; /* read on the main stream in this launch, at one a nanosecond */
};

static sb_device toy;

static sb_status count_devices(uint32_t *count, sb_message *message)
{
    *count = 1;
    return SB_OK;
}

static sb_status describe_device(uint32_t index, sb_device_info *info, sb_message *message)
{
    (void)snprintf(info->name, sizeof info->name, "Toy");
    info->kind = SB_DEVICE_SOFTWARE;
    info->subgroup_sizes = 8 | USUAL_SUBGROUP | 64;
    return SB_OK;
}

static sb_status open_toy(const sb_device_options *options, sb_device **device, sb_message *message)
{
    toy.subgroup_size = options->subgroup_size ? options->subgroup_size : USUAL_SUBGROUP;
    *device = &toy;
    return SB_OK;
}

static void close_toy(sb_device *device)
{
}

static sb_status allocate(sb_device *device, uint64_t bytes, sb_buffer *buffer, sb_message *message)
{
    *buffer = (sb_buffer){.data = aligned_alloc(256, bytes), .bytes = bytes};
    return buffer->data ? SB_OK : sb_fail(message, SB_OUT_OF_MEMORY, "the toy is full");
}

static void release(sb_device *device, const sb_buffer *buffer)
{
    free(buffer->data);
}

static sb_status move(void *to, const void *from, uint64_t bytes, double *nanoseconds)
{
    if (to)
        memcpy(to, from, bytes);
    if (nanoseconds)
        *nanoseconds = LAUNCH_NS + (double)bytes;
    return SB_OK;
}

static sb_status upload(sb_device *device, const sb_buffer *to, const void *from,
                        double *nanoseconds, sb_message *message)
{
    return move(to->data, from, to->bytes, nanoseconds);
}

static sb_status download(sb_device *device, void *to, const sb_buffer *from, double *nanoseconds,
                          sb_message *message)
{
    return move(to, from->data, from->bytes, nanoseconds);
}

static sb_status copy(sb_device *device, const sb_buffer *to, const sb_buffer *from,
                      double *nanoseconds, sb_message *message)
{
    return move(to->data, from->data, to->bytes, nanoseconds);
}

static sb_status read_all(sb_device *device, const sb_buffer *from, double *nanoseconds,
                          sb_message *message)
{
    return move(NULL, NULL, from->bytes, nanoseconds);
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
    device->timed_bytes = 0;
    sb_status status = work->set_up(work->context, message);
    if (status == SB_OK)
        status = work->enqueue(work->context, message);
    work->nanoseconds = LAUNCH_NS + (double)device->timed_bytes;
    return status;
}

// NOLINTEND(misc-unused-parameters)

const sb_backend toy_backend = {
    SB_TABLE(sb_backend),
    .name = "toy",
    .description = "A stand-in for a GPU",
    .count_devices = count_devices,
    .describe_device = describe_device,
    .open = open_toy,
    .close = close_toy,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .copy = copy,
    .fill = fill,
    .read = read_all,
    .flush_cache = flush_cache,
    .time = time_work,
};

static sb_status run_on_main_stream(const sb_call *call, sb_message *message)
{
    toy.timed_bytes += call->keys.bytes;
    return run_rows(call, message);
}

/* A subgroup is taken to cover 32 keys, so a narrower one leaves some unread. */
static void stride_by_usual_subgroup(row_work *work)
{
    size_t kept = 0;
    for (size_t i = 0; i < work->count; i++) {
        if (i % USUAL_SUBGROUP < toy.subgroup_size)
            work->entries[kept++] = work->entries[i];
    }
    work->count = kept;
}

const sb_kernel device_faults[] = {
    {VARIANT_ON("toy", "faulty/assumes-32-lanes", .before_sort = stride_by_usual_subgroup),
     .enqueue = run_on_main_stream},
    {VARIANT_ON("toy", "faulty/side-stream", NULL), .enqueue = run_rows},
    {VARIANT_ON("toy", "right", NULL), .enqueue = run_on_main_stream},
    {0},
};
