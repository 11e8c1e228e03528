/* Group and tile sizes for each program on a device. The numbers are all in tuning*.c. */
#ifndef SORTBENCH_PORTABLE_TUNING_H
#define SORTBENCH_PORTABLE_TUNING_H

#include "plan.h"

/* What every device must offer. */
enum { LEAST_GROUP_SIZE = 64, LEAST_ON_CHIP_BYTES = 32768 };

typedef struct tile_shape {
    uint32_t group_size;
    uint32_t items; /* of up to 4 bytes; at most half as many 8-byte keys */
    uint32_t capacity;
} tile_shape;

/* The nearest that the device allows. */
portable_constants fit_shape(const portable_device *device, uint32_t key_bytes, tile_shape shape);
/* The same, or a small shape where the device wants those. */
portable_constants fit_or_small(const portable_device *device, uint32_t key_bytes,
                                tile_shape shape);
/* An upper bound on `partial_sums` and a few single words, which most programs keep on chip. */
uint32_t sundry_bytes(portable_constants constants);

/* Compute units, but the same for all software devices, so that they take the same paths. */
uint64_t steady_units(const portable_device *device);

portable_constants tune_keyless(const portable_device *device);
/* For programs that read much and keep little on chip. */
portable_constants tune_streaming(const portable_device *device, const portable_step *job);
portable_constants tune_select(const portable_device *device, const portable_step *job);
portable_constants tune_bitonic(const portable_device *device, const portable_step *job);

/*
 * The length at which to cut rows so that the device has about `groups_per_unit` groups for each
 * compute unit: a multiple of `granule`, and at least `least`.
 */
uint32_t tune_piece(const portable_device *device, const portable_step *job, uint32_t granule,
                    uint32_t least, uint32_t groups_per_unit);

/* ---- tuning_sort.c ---- */

portable_constants tune_radix_rows(const portable_device *device, const portable_step *job);
/* With `cells`, the digits come from a partition sort's map of that many. */
portable_constants tune_radix_pass(const portable_device *device, const portable_step *job,
                                   uint32_t cells);
/* The tiles of a radix pass that one group counts: a power of two. */
uint32_t tune_count_block(const portable_device *device, const portable_step *pass);
portable_constants tune_scan(const portable_device *device);
/* The threads that share the scan of a digit's counts in this many blocks. */
uint32_t tune_scan_threads(const portable_step *scan, uint64_t blocks);
/* How many groups take turns at the pieces of a step. */
uint64_t tune_turns(const portable_device *device, const portable_step *step);

typedef struct partition_tuning {
    portable_constants count; /* and the other steps that move no keys */
    portable_constants search;
    portable_constants scatter;
    portable_constants finish;
    uint32_t bucket_keys; /* on average */
    uint32_t shortest_row;
} partition_tuning;

partition_tuning tune_partition(const portable_device *device, const portable_step *job);

/* ---- tuning_top_k.c ---- */

/* About as many threads as a compute unit runs at once with these kernels' registers. */
enum { THREADS_PER_UNIT = 1024 };

/* The capacity is 0 if the job is too large. */
portable_constants tune_filter(const portable_device *device, const portable_step *job,
                               uint32_t method);
/* For rows that several groups share. */
portable_constants tune_shared_filter(const portable_device *device, const portable_step *job,
                                      uint32_t method);

typedef struct team_tuning {
    portable_constants constants;
    uint32_t team_size; /* 0 if teams do not suit the job */
} team_tuning;

team_tuning tune_teams(const portable_device *device, const portable_step *job);

typedef struct shortlist_tuning {
    portable_constants constants;
    uint32_t hands;
    uint32_t pieces; /* 0 if a shortlist does not suit the job */
} shortlist_tuning;

shortlist_tuning tune_shortlist(const portable_device *device, const portable_step *job);

/* The values of n and k at which some device takes another path, ending in 0. */
extern const uint64_t sort_thresholds[];
extern const uint64_t top_k_thresholds[];
extern const uint64_t auto_thresholds[];

#endif
