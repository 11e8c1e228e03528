/* An open CUDA device. */
#ifndef SORTBENCH_BACKENDS_CUDA_DEVICE_H
#define SORTBENCH_BACKENDS_CUDA_DEVICE_H

#include "backends/nvidia/monitor.h"
#include "kernels.h"

#include <sortbench/plugin.h>

#include <stdbool.h>

enum {
    STAGING_SLOTS = 2, /* the host fills one while the other travels */
    STAGING_SLOT_BYTES = 8 << 20,
    MOST_SPARE_MAPPINGS = 32
};

struct sb_device {
    sb_cuda_handles handles;
    cudaStream_t stream;
    cudaEvent_t start;
    cudaEvent_t end;
    cuda_gate *gate;
    cudaMemPool_t pool;                            /* NULL where the driver has none */
    sb_buffer spare_mappings[MOST_SPARE_MAPPINGS]; /* guarded ones that were released */
    size_t spare_count;
    void *flush_buffer;
    size_t flush_bytes;
    uint32_t *sink;
    char *staging;
    cudaEvent_t slot_done[STAGING_SLOTS];
    cudaGraphExec_t graph; /* the captured launch; or NULL */
    nvidia_monitor monitor;
};

#define CUDA_TRY(call)                                                                             \
    do {                                                                                           \
        const cudaError_t failure = (call);                                                        \
        if (failure != cudaSuccess)                                                                \
            return failure;                                                                        \
    } while (false)

/* timer.c */
/* Turns a CUDA error into a status, telling a lost context from a refused call. */
sb_status cuda_status(sb_device *device, cudaError_t error, const char *action,
                      sb_message *message);
cudaError_t cuda_start_mark(sb_device *device, bool behind_blocker);
/* Queues the end mark, lifts any blocker and waits. */
cudaError_t cuda_end_mark(sb_device *device, double *nanoseconds);
sb_status cuda_time(sb_device *device, sb_work *work, sb_message *message);

/* memory.c */
cudaError_t cuda_open_memory(sb_device *device);
void cuda_close_memory(sb_device *device);
sb_status cuda_allocate(sb_device *device, uint64_t bytes, sb_buffer *buffer, sb_message *message);
void cuda_release(sb_device *device, const sb_buffer *buffer);
sb_status cuda_copy(sb_device *device, const sb_buffer *to, const sb_buffer *from,
                    double *nanoseconds, sb_message *message);
sb_status cuda_fill(sb_device *device, const sb_buffer *to, uint8_t byte, sb_message *message);
sb_status cuda_read(sb_device *device, const sb_buffer *from, double *nanoseconds,
                    sb_message *message);
sb_status cuda_flush_cache(sb_device *device, sb_message *message);

/* transfer.c */
cudaError_t cuda_open_staging(sb_device *device);
void cuda_close_staging(sb_device *device);
sb_status cuda_upload(sb_device *device, const sb_buffer *to, const void *from, double *nanoseconds,
                      sb_message *message);
sb_status cuda_download(sb_device *device, void *to, const sb_buffer *from, double *nanoseconds,
                        sb_message *message);

/* graph.c */
sb_status cuda_capture(sb_device *device, const sb_work *work, sb_message *message);
sb_status cuda_replay(sb_device *device, sb_message *message);
void cuda_drop_capture(sb_device *device);

/* guarded.c */
bool cuda_can_guard(int ordinal);
void cuda_drop_spare_mappings(sb_device *device);
sb_status cuda_allocate_guarded(sb_device *device, uint64_t bytes, sb_buffer *buffer,
                                sb_message *message);
void cuda_release_guarded(sb_device *device, const sb_buffer *buffer);
sb_status cuda_protect(sb_device *device, const sb_buffer *buffer, uint32_t read_only,
                       sb_message *message);

#endif
