/* The worker's open device: one thin wrapper for each hook. Empty ranges are skipped. */
#ifndef SB_WORKER_DEVICE_H
#define SB_WORKER_DEVICE_H

#include "worker/reply.h"

typedef struct sb_open_device {
    const sb_backend *backend;
    sb_device *handle;
    sb_device_info info;
    const void *native;

    /* For `verify` alone; see stress_buffers.h. */
    sb_buffer noise;
    uint64_t noise_seed;
    sb_buffer gathered;
    uint8_t *gathered_on_host;
} sb_open_device;

bool sb_describe_device(const sb_backend *backend, uint32_t index, sb_device_info *info,
                        sb_reply *reply);
bool sb_device_open(const sb_backend *backend, const sb_device_options *options,
                    sb_open_device *device, sb_reply *reply);

static inline bool sb_has_host_pointers(const sb_open_device *device)
{
    return device->info.flags & SB_DEVICE_HOST_POINTERS;
}

sb_buffer sb_slice(const sb_buffer *buffer, uint64_t start, uint64_t bytes);

bool sb_device_allocate(const sb_open_device *device, uint64_t bytes, sb_buffer *buffer,
                        sb_reply *reply);
void sb_device_release(const sb_open_device *device, sb_buffer *buffer);
/* These add the time taken to `nanoseconds`, unless that is NULL. */
bool sb_device_upload(const sb_open_device *device, sb_buffer to, const void *from,
                      double *nanoseconds, sb_reply *reply);
bool sb_device_download(const sb_open_device *device, void *to, sb_buffer from, double *nanoseconds,
                        sb_reply *reply);
bool sb_device_read(const sb_open_device *device, sb_buffer from, double *nanoseconds,
                    sb_reply *reply);
bool sb_device_copy(const sb_open_device *device, sb_buffer to, sb_buffer from, sb_reply *reply);
bool sb_device_fill(const sb_open_device *device, sb_buffer to, uint8_t byte, sb_reply *reply);
bool sb_device_flush(const sb_open_device *device, sb_reply *reply);

/* A size for a buffer of the harness's own: `bytes`, or less on a small device. */
uint64_t sb_fit_to_device(const sb_device_info *info, uint64_t bytes);

/* The best of several cold reads and copies. */
bool sb_measure_roof(const sb_open_device *device, sb_roof *roof, sb_reply *reply);

#endif
