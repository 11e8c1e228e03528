/* Group and tile sizes for each program on a device. The numbers are all in tuning.c. */
#ifndef SORTBENCH_PORTABLE_TUNING_H
#define SORTBENCH_PORTABLE_TUNING_H

#include "plan.h"

/* What every device must offer. */
enum { LEAST_GROUP_SIZE = 64, LEAST_ON_CHIP_BYTES = 32768 };

portable_constants tune_keyless(const portable_device *device);
/* For programs that read much and keep little on chip. */
portable_constants tune_streaming(const portable_device *device, const portable_step *job);
portable_constants tune_select(const portable_device *device, const portable_step *job);
portable_constants tune_bitonic(const portable_device *device, const portable_step *job);
portable_constants tune_radix(const portable_device *device, const portable_step *job);
/* The capacity is 0 if k is too large. */
portable_constants tune_filter(const portable_device *device, const portable_step *job,
                               uint32_t method);

typedef struct partition_tuning {
    portable_constants scatter;
    portable_constants finish;
    uint32_t bucket_keys; /* on average */
    uint32_t shortest_row;
} partition_tuning;

partition_tuning tune_partition(const portable_device *device, const portable_step *job);

/*
 * The length at which to cut rows so that the device has about `groups_per_unit` groups for each
 * compute unit: a multiple of `granule`, and at least `least`.
 */
uint32_t tune_piece(const portable_device *device, const portable_step *job, uint32_t granule,
                    uint32_t least, uint32_t groups_per_unit);

/* The values of n and k at which some device takes another path, ending in 0. */
extern const uint64_t sort_thresholds[];
extern const uint64_t top_k_thresholds[];

#endif
