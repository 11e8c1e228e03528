/* An open Vulkan device, and the backend's hooks by the file that holds them. */
#ifndef SORTBENCH_VULKAN_DEVICE_H
#define SORTBENCH_VULKAN_DEVICE_H

#include "apis/cache_file.h"
#include "apis/vulkan.h"
#include "backends/nvidia/clock_hold.h"
#include "backends/nvidia/monitor.h"

#include <stdbool.h>

typedef struct vulkan_allocation {
    struct vulkan_allocation *next;
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceSize memory_bytes;
    uint32_t memory_type;
} vulkan_allocation;

struct sb_device {
    sb_vulkan_handles handles;
    sb_device_info info;
    VkQueue queue;
    VkCommandPool command_pool;
    VkCommandBuffer deferred; /* untimed work, which goes with the next submission */
    bool has_deferred;
    VkQueryPool timestamps;
    double nanoseconds_per_tick;
    uint64_t tick_mask;
    bool inside_work; /* `time` is recording, so other hooks add to its commands */
    cache_file pipeline_file;
    size_t cached_bytes;
    vulkan_allocation *allocations;
    vulkan_allocation *spares; /* small ones that were released, and kept their memory */
    uint64_t spare_bytes;
    sb_buffer staging;     /* mapped at `data` */
    uint64_t staged_bytes; /* at its start, which deferred uploads have yet to read */
    sb_buffer flush_source;
    vulkan_pipeline stream_pipeline;
    nvidia_monitor monitor;
    nvidia_clock_hold clock_hold;
};

/* discovery.c */
sb_status vulkan_count_devices(uint32_t *count, sb_message *message);
sb_status vulkan_describe_device(uint32_t index, sb_device_info *info, sb_message *message);
/* The caller owns the instance, which is set even on failure if there is one. */
sb_status vulkan_find_device(uint32_t index, sb_vulkan_handles *handles, sb_message *message);
void vulkan_describe(VkPhysicalDevice physical_device, sb_device_info *info);

/* device.c */
sb_status vulkan_open(const sb_device_options *options, sb_device **opened, sb_message *message);
void vulkan_close(sb_device *device);

/* commands.c */
typedef void vulkan_recorder(const sb_device *device, VkCommandBuffer commands,
                             const void *argument);
/* Runs what `record` records, after all earlier work. It waits only to give `nanoseconds`. */
sb_status vulkan_run(sb_device *device, vulkan_recorder *record, const void *argument,
                     double *nanoseconds, sb_message *message);
/* Submits the deferred work, if there is any, and waits. */
sb_status vulkan_settle(sb_device *device, sb_message *message);
sb_status vulkan_time(sb_device *device, sb_work *work, sb_message *message);

/* memory.c */
sb_status vulkan_allocate(sb_device *device, uint64_t bytes, sb_buffer *buffer,
                          sb_message *message);
sb_status vulkan_allocate_staging(sb_device *device, sb_message *message);
void vulkan_release(sb_device *device, const sb_buffer *buffer);
void vulkan_drop_spares(sb_device *device);
sb_status vulkan_upload(sb_device *device, const sb_buffer *to, const void *from,
                        double *nanoseconds, sb_message *message);
sb_status vulkan_download(sb_device *device, void *to, const sb_buffer *from, double *nanoseconds,
                          sb_message *message);
sb_status vulkan_transfer(sb_device *device, const sb_buffer *to, const sb_buffer *from,
                          double *nanoseconds, sb_message *message);
sb_status vulkan_fill(sb_device *device, const sb_buffer *to, uint8_t byte, sb_message *message);

/* stream.c */
sb_status vulkan_copy(sb_device *device, const sb_buffer *to, const sb_buffer *from,
                      double *nanoseconds, sb_message *message);
sb_status vulkan_prepare_streams(sb_device *device, sb_message *message);
sb_status vulkan_read(sb_device *device, const sb_buffer *from, double *nanoseconds,
                      sb_message *message);
sb_status vulkan_flush_cache(sb_device *device, sb_message *message);

#endif
