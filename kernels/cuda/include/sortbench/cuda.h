/*
 * sortbench's CUDA kernels, for use in other programs: link to libsortbench-cuda.
 *
 * They keep sortbench's own contract: ties stay in input order in both directions, all NaNs are
 * equal and above +inf, -0 equals +0, and keys keep their bits. Shapes are as for sb_problem in
 * plugin.h, and sb_cuda_job grows by the same rule as the tables there.
 *
 * Both functions use the calling thread's current device, and may be called from any number of
 * threads at once.
 * Neither allocates device memory or waits for the device. `message` may be NULL.
 */
#ifndef SORTBENCH_CUDA_H
#define SORTBENCH_CUDA_H

#include <sortbench/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Start with {SB_TABLE(sb_cuda_job), ...}. */
typedef struct sb_cuda_job {
    uint32_t version;
    uint32_t size;
    sb_op op;
    sb_dtype dtype;
    uint32_t descending;
    uint32_t unsorted;      /* lets top-k write its winners in any order */
    uint32_t ragged;        /* rows are given by `offsets` */
    uint32_t payload_bytes; /* 4 or 8, for pairs */
    uint32_t index_bytes;   /* 4 or 8, signed, for argsort and top-k */
    uint32_t reserved;
    uint64_t rows;
    uint64_t n;     /* if ragged, the longest row's length */
    uint64_t inner; /* 1 for contiguous rows; 0 is refused, so that it cannot be forgotten */
    uint64_t k;     /* only for top-k */
    uint64_t items; /* only if ragged: the elements in `keys` */

    /* Device memory, aligned to one element. An output may overlap nothing else. */
    const void *keys;
    const void *payload;
    const int64_t *offsets;
    void *out_keys;
    void *out_payload;
    void *out_indices;
    void *scratch; /* aligned to 256 bytes, with any contents; one job at a time */
    uint64_t scratch_bytes;

    const char *kernel; /* such as "cuda/radix" or "radix"; NULL is "cuda/auto" */

    /* Padded calls, as in sb_problem. "cuda/auto" takes them all. */
    uint64_t stride;     /* 0 is n * inner; `keys` and `payload` may end with their last row */
    uint64_t out_stride; /* 0 is k * inner, or n * inner for a sort; the outputs may too */
    /* Device memory with one number for each row, read when the job runs; or NULL. */
    const int32_t *lengths;
    const int32_t *starts;
    uint32_t indices_only;   /* argsort and top-k then need no out_keys */
    uint32_t in_index_order; /* top-k writes its winners by rising index */
    uint32_t begin_bit;      /* for unsigned keys */
    uint32_t end_bit;        /* 0 is the key's width */
} sb_cuda_job;

/*
 * Gives the scratch that the job needs on any stream of the device, which may be 0. It reads none
 * of the job's memory, but minds whether `lengths` and `starts` are NULL.
 */
__attribute__((visibility("default"))) sb_status
sb_cuda_scratch_bytes(const sb_cuda_job *job, uint64_t *bytes, sb_message *message);

/*
 * Queues the job on `stream`, a cudaStream_t, planned for the multiprocessors that the stream's
 * context has. A job that the kernel refuses is SB_UNSUPPORTED.
 */
__attribute__((visibility("default"))) sb_status sb_cuda_enqueue(const sb_cuda_job *job,
                                                                 void *stream, sb_message *message);

#ifdef __cplusplus
}
#endif

#endif
