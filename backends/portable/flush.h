/* How much a backend reads to push everything else out of a device's caches. */
#ifndef SORTBENCH_PORTABLE_FLUSH_H
#define SORTBENCH_PORTABLE_FLUSH_H

#include <sortbench/plugin.h>

/*
 * Vulkan does not report caches, and OpenCL drivers often report the first level, so the sizes are
 * fixed: twice the largest last level of today's GPUs, and for devices in host memory, twice what
 * one core of a processor can use.
 */
static inline uint64_t flush_bytes(const sb_device_info *info)
{
    const uint64_t wanted = (uint64_t)(info->kind == SB_DEVICE_GPU ? 256 : 64) << 20;
    const uint64_t affordable = info->memory_bytes / 8 / 256 * 256;
    return wanted < affordable ? wanted : affordable;
}

#endif
