/*
 * Bugs that need more of a device than the CPU has. The backend `toy` has memory that the host
 * must copy, three subgroup sizes, a second stream, graphs, and a clock that counts bytes moved.
 */
#include "../host_device.h"
#include "faulty.h"
#include "harness/common/base/clock.h"

// NOLINTBEGIN(misc-unused-parameters): these hooks have little to do

enum { USUAL_SUBGROUP = 32 };

struct sb_device {
    uint32_t subgroup_size;
    uint64_t timed_bytes; /* read on the main stream in this launch, at one a nanosecond */
    bool ran_kernel;      /* other work takes as long as it really does */
    bool is_capturing;
    sb_call graph; /* the arguments of the captured launch */
};

static sb_device toy;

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

static sb_status time_work(sb_device *device, sb_work *work, sb_message *message)
{
    const double started = sb_seconds_now();
    device->timed_bytes = 0;
    device->ran_kernel = false;
    sb_status status = work->set_up(work->context, message);
    if (status == SB_OK)
        status = work->enqueue(work->context, message);
    work->nanoseconds = device->ran_kernel ? LAUNCH_NS + (double)device->timed_bytes
                                           : 1e9 * (sb_seconds_now() - started);
    return status;
}

static sb_status run_on_side_stream(const sb_call *call, sb_message *message)
{
    toy.ran_kernel = true;
    return run_rows(call, message);
}

static sb_status run_on_main_stream(const sb_call *call, sb_message *message)
{
    if (toy.is_capturing) {
        toy.graph = *call;
        return SB_OK;
    }
    toy.timed_bytes += call->keys.bytes;
    return run_on_side_stream(call, message);
}

static sb_status capture(sb_device *device, const sb_work *work, sb_message *message)
{
    device->is_capturing = true;
    const sb_status status = work->enqueue(work->context, message);
    device->is_capturing = false;
    return status;
}

static sb_status replay(sb_device *device, sb_message *message)
{
    return run_on_main_stream(&device->graph, message);
}

static void drop_capture(sb_device *device)
{
    device->graph = (sb_call){0};
}

// NOLINTEND(misc-unused-parameters)

const sb_backend toy_backend = {
    SB_TABLE(sb_backend),
    HOST_DEVICE_HOOKS,
    .name = "toy",
    .description = "A stand-in for a GPU",
    .describe_device = describe_device,
    .open = open_toy,
    .allocate = allocate,
    .time = time_work,
    .capture = capture,
    .replay = replay,
    .drop_capture = drop_capture,
};

/* The host reads the lengths afresh for each launch, and passes them as arguments. */
static sb_status pass_lengths_from_host(const sb_call *call, sb_message *message)
{
    sb_call launch = *call;
    if (call->lengths.bytes > 0)
        launch.lengths.data = memcpy(call->case_state, call->lengths.data, call->lengths.bytes);
    return run_on_main_stream(&launch, message);
}

static sb_status wait_then_run(const sb_call *call, sb_message *message)
{
    return toy.is_capturing ? sb_fail(message, SB_ERROR, "a wait is not permitted in a capture")
                            : run_on_main_stream(call, message);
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
    {VARIANT_ON("toy", "faulty/side-stream", NULL), .enqueue = run_on_side_stream},
    {VARIANT_ON("toy", "faulty/captures-lengths", NULL), .traits.flags = SB_CAPTURABLE,
     .capabilities = SB_TAKES_LENGTHS, .prepare = prepare_lengths,
     .enqueue = pass_lengths_from_host, .release = release_lengths},
    {VARIANT_ON("toy", "faulty/waits-in-capture", NULL), .traits.flags = SB_CAPTURABLE,
     .enqueue = wait_then_run},
    {VARIANT_ON("toy", "capturable", NULL), .traits.flags = SB_CAPTURABLE,
     .capabilities = SB_TAKES_LENGTHS, .enqueue = run_on_main_stream},
    {VARIANT_ON("toy", "right", NULL), .enqueue = run_on_main_stream},
    {VARIANT_ON("toy", "says-nans-are-smallest", NULL), .traits = {SB_NAN_SMALLEST},
     .enqueue = run_on_main_stream},
    {0},
};
