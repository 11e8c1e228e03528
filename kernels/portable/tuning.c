/* Shapes that sorts and top-k share. All are measured on an H100, and cut down to each device. */
#include "tuning.h"

/* Software drivers compile in proportion to `items`, and gain nothing from large groups. */
static const tile_shape small_shape = {64, 8};
/* A thread for each digit, and 64 bytes in flight a thread to cover memory's latency. */
static const tile_shape streaming_shape = {256, 16};
/* Each thread reads neighbouring keys, and 32 bytes are one memory sector. */
static const tile_shape select_shape = {256, 8};
/* 2048 entries leave room for several groups on a compute unit. */
static const tile_shape bitonic_shape = {256, 8};

/* lavapipe silently ends a thread's loops after 65535 rounds in all. This stays well below. */
static const uint32_t longest_software_piece = 4096;
/* Positions in a piece must not overflow. */
static const uint32_t longest_piece = 1U << 30;

#define TOP_K_THRESHOLDS                                                                           \
    1, 4, 8, 16, 32, 64, 128, 224, 256, 448, 512, 896, 1024, 2048, 4096, 8192, 16384, 24576,       \
        32768, 65536

const uint64_t sort_thresholds[] = {64, 512, 2048, 4096, 32768, 262144, 0};
const uint64_t top_k_thresholds[] = {TOP_K_THRESHOLDS, 1U << 21, 1U << 22, 0};
/* The partition sort starts at 2^22 keys and, with 48 KiB on chip, counts twice beyond the last. */
const uint64_t auto_thresholds[] = {
    TOP_K_THRESHOLDS, 44, 1536, 1638, 3072, 5120, 6144, 262144, 1U << 21, 1U << 22, 79429632, 0};

portable_constants fit_shape(const portable_device *device, uint32_t key_bytes, tile_shape shape)
{
    const bool wide = key_bytes == 8;
    const uint64_t threads =
        smaller(larger(shape.group_size, device->lanes), device->largest_group);
    const uint64_t wide_items = larger(smaller(shape.items, 8), shape.items / 2);
    return (portable_constants){.fixed_key_bytes = device->small_tiles && !wide ? 0 : key_bytes,
                                .group_size = (uint32_t)threads,
                                .items = wide ? (uint32_t)wide_items : shape.items,
                                .capacity = shape.capacity,
                                .lanes = device->lanes};
}

portable_constants fit_or_small(const portable_device *device, uint32_t key_bytes, tile_shape shape)
{
    return fit_shape(device, key_bytes, device->small_tiles ? small_shape : shape);
}

uint32_t sundry_bytes(portable_constants constants)
{
    enum { SINGLE_WORDS = 16 };
    const uint32_t threads = constants.group_size;
    const uint32_t sums = constants.lanes > 1 ? threads / constants.lanes : threads + threads / 16;
    return (sums + SINGLE_WORDS) * (uint32_t)sizeof(uint32_t);
}

uint64_t steady_units(const portable_device *device)
{
    return device->software ? 4 : device->compute_units;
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
