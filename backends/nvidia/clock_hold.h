/*
 * NVIDIA's driver keeps a GPU at full speed while it has a CUDA or OpenCL context. With Vulkan
 * alone it follows the load, and a harness that checks outputs between launches is a light one: an
 * H100 falls from 1980 to 510 MHz within three seconds. An idle CUDA context prevents that.
 */
#ifndef SORTBENCH_NVIDIA_CLOCK_HOLD_H
#define SORTBENCH_NVIDIA_CLOCK_HOLD_H

#include <stdbool.h>

typedef struct nvidia_clock_hold {
    bool is_held; /* not if CUDA is missing or does not see the GPU */
    int device;
} nvidia_clock_hold;

nvidia_clock_hold nvidia_hold_clocks(const void *uuid);
void nvidia_release_clocks(nvidia_clock_hold hold);

#endif
