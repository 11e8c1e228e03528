/* Measured on an H100, and cut down to each device's limits. */
#include "tuning.h"

#include <stdlib.h>

typedef struct tile_shape {
    uint32_t group_size;
    uint32_t items; /* of up to 4 bytes; half as many 8-byte keys */
    uint32_t capacity;
} tile_shape;

/* Software drivers compile in proportion to `items`, and gain nothing from large groups. */
static const tile_shape small_shape = {64, 8};
/* A thread for each digit, and 64 bytes in flight a thread to cover memory's latency. */
static const tile_shape streaming_shape = {256, 16};
/* Each thread reads neighbouring keys, and 32 bytes are one memory sector. */
static const tile_shape select_shape = {256, 8};
/* 2048 entries leave room for several groups on a compute unit. */
static const tile_shape bitonic_shape = {256, 8};

typedef struct filter_shape {
    uint32_t longest_row;
    uint32_t largest_k; /* at most half the capacity; half the group gives a first bound */
    tile_shape shape;
} filter_shape;

/* The first that fits is taken: smaller groups and buffers mean cheaper barriers and sorts. */
static const filter_shape filter_shapes[] = {
    {256, 16, {32, 8, 128}},
    {2048, 32, {64, 16, 256}},
    {UINT32_MAX, 128, {256, 16, 1024}},
    {UINT32_MAX, 1024, {512, 16, 2048}},
    {UINT32_MAX, 2048, {512, 16, 4096}},
};
static const tile_shape small_bins_shape = {64, 8, 512};
static const tile_shape small_network_shape = {64, 8, 2048};

/* lavapipe silently ends a thread's loops after 65535 rounds in all, which this stays well below.
 */
static const uint32_t longest_software_piece = 4096;
/* Positions in a piece must not overflow. */
static const uint32_t longest_piece = 1U << 30;

const uint64_t sort_thresholds[] = {64, 512, 2048, 4096, 32768, 262144, 0};
const uint64_t top_k_thresholds[] = {1,    16,   32,   64,   128,   256, 512,
                                     1024, 2048, 4096, 8192, 32768, 0};

static portable_constants fit(const portable_device *device, uint32_t key_bytes, tile_shape shape)
{
    const bool wide = key_bytes == 8;
    return (portable_constants){.fixed_key_bytes = device->small_tiles && !wide ? 0 : key_bytes,
                                .group_size = (uint32_t)smaller(
                                    larger(shape.group_size, device->lanes), device->largest_group),
                                .items = wide ? (uint32_t)smaller(shape.items, 8) : shape.items,
                                .capacity = shape.capacity,
                                .lanes = device->lanes};
}

static portable_constants fit_or_small(const portable_device *device, uint32_t key_bytes,
                                       tile_shape shape)
{
    return fit(device, key_bytes, device->small_tiles ? small_shape : shape);
}

portable_constants tune_keyless(const portable_device *device)
{
    return fit_or_small(device, 4, streaming_shape);
}

portable_constants tune_streaming(const portable_device *device, const portable_step *job)
{
    return fit_or_small(device, job->pass.key_bytes, streaming_shape);
}

portable_constants tune_select(const portable_device *device, const portable_step *job)
{
    return fit_or_small(device, job->pass.key_bytes, select_shape);
}

portable_constants tune_bitonic(const portable_device *device, const portable_step *job)
{
    return fit_or_small(device, job->pass.key_bytes, bitonic_shape);
}

/* An upper bound on OnChip in radix_scatter.kernel. */
static uint64_t radix_on_chip_bytes(portable_constants constants, uint32_t key_bytes)
{
    const uint32_t team_size = constants.method == METHOD_BALLOTS ? constants.lanes : 16;
    const uint64_t cells = larger(constants.group_size / team_size * DIGITS, tile_of(constants));
    return tile_of(constants) * larger(key_bytes, 4) + (cells + 4 * DIGITS) * sizeof(uint32_t);
}

portable_constants tune_radix(const portable_device *device, const portable_step *job)
{
    portable_constants constants = tune_streaming(device, job);
    constants.method = device->lanes > 1 ? METHOD_BALLOTS : METHOD_PORTABLE;
    while (radix_on_chip_bytes(constants, job->pass.key_bytes) > device->on_chip_bytes)
        constants.group_size /= 2;
    return constants;
}

/* An upper bound on OnChip in candidates.inc. */
static uint64_t filter_on_chip_bytes(portable_constants constants, uint32_t key_bytes)
{
    const uint64_t bins = constants.method == METHOD_BINS ? constants.capacity / 2 : 0;
    return constants.capacity * (larger(key_bytes, 4) + sizeof(uint32_t)) +
           (bins + 3 * (uint64_t)constants.group_size) * sizeof(uint32_t);
}

static tile_shape filter_shape_for(const portable_device *device, const portable_step *job,
                                   uint32_t method)
{
    if (device->small_tiles)
        return method == METHOD_BINS ? small_bins_shape : small_network_shape;
    const filter_shape *last = filter_shapes + sizeof filter_shapes / sizeof *filter_shapes - 1;
    const filter_shape *choice = filter_shapes;
    while (choice < last &&
           (job->pass.n > choice->longest_row || job_kept(job) > choice->largest_k))
        choice++;
    return choice->shape;
}

portable_constants tune_filter(const portable_device *device, const portable_step *job,
                               uint32_t method)
{
    portable_constants constants =
        fit(device, job->pass.key_bytes, filter_shape_for(device, job, method));
    constants.method = method;
    constants.capacity = (uint32_t)larger(constants.capacity, 2 * (uint64_t)constants.group_size);
    if (job_kept(job) > constants.capacity / 2 ||
        filter_on_chip_bytes(constants, job->pass.key_bytes) > device->on_chip_bytes)
        constants.capacity = 0;
    return constants;
}

partition_tuning tune_partition(const portable_device *device, const portable_step *job)
{
    /* Each of the kernels keeps under 96 bytes a thread on chip. */
    const tile_shape shape = {device->on_chip_bytes >= 512 * 96 ? 512 : 256, 16};
    partition_tuning tuning = {.scatter = fit_or_small(device, job->pass.key_bytes, shape)};
    tuning.finish = tuning.scatter;
    /* A bucket may grow to almost twice the average, and leave room for the bins. */
    tuning.bucket_keys = tile_of(tuning.finish) / 2;
    tuning.finish.items--;
    /* Two groups must fit a compute unit's registers, and past 9 items only a limit ensures it. */
    tuning.scatter.items =
        (uint32_t)smaller(tuning.scatter.items * 3 / 4, device->limits_registers ? 12 : 9);
    /* Below this, the launches of the radix sort that stands by cost more than is saved. */
    tuning.shortest_row = device->software ? 128 * tuning.bucket_keys : 1U << 22;
    return tuning;
}

uint32_t tune_piece(const portable_device *device, const portable_step *job, uint32_t granule,
                    uint32_t least, uint32_t groups_per_unit)
{
    const uint64_t groups = (uint64_t)device->compute_units * groups_per_unit;
    /* Dense rows are cut evenly, and into no more pieces than run at once. */
    uint64_t length = job->pass.mode == MODE_RAGGED
                          ? job->input_items / groups
                          : divide_up(job->pass.n, larger(groups / job->pass.rows, 1));
    length =
        smaller(larger(length, least), device->software ? longest_software_piece : longest_piece);
    return (uint32_t)(divide_up(length, granule) * granule);
}
