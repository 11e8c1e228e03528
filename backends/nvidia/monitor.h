/* Asks NVML why a GPU's clocks are down. It comes with the driver, so it is loaded at run time. */
#ifndef SORTBENCH_NVIDIA_MONITOR_H
#define SORTBENCH_NVIDIA_MONITOR_H

#include <sortbench/plugin.h>

enum { GPU_UUID_BYTES = 16 };

typedef struct nvidia_monitor {
    void *gpu;          /* NVML's handle; NULL if NVML is missing or does not know the device */
    double asked_at;    /* in seconds */
    const char *advice; /* from NVML's answer then, or NULL */
} nvidia_monitor;

/* CUDA, Vulkan and OpenCL all give a GPU the same UUID. */
nvidia_monitor nvidia_find_gpu(const void *uuid);
/* As sb_backend's `throttling`. */
uint32_t nvidia_throttling(nvidia_monitor *monitor, sb_message *message);
/* Such as "580.65.06", or "unknown" without NVML. */
const char *nvidia_driver_release(void);

#endif
