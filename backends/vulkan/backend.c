/* The Vulkan backend's table. */
#include "device.h"

static const void *native(sb_device *device)
{
    return &device->handles;
}

static uint32_t throttling(sb_device *device, sb_message *message)
{
    return nvidia_throttling(&device->monitor, message);
}

static const sb_backend backend = {
    SB_TABLE(sb_backend),
    .name = "vulkan",
    .description = "Vulkan 1.3 compute, timed by timestamp queries",
    .count_devices = vulkan_count_devices,
    .describe_device = vulkan_describe_device,
    .open = vulkan_open,
    .close = vulkan_close,
    .native = native,
    .allocate = vulkan_allocate,
    .release = vulkan_release,
    .upload = vulkan_upload,
    .download = vulkan_download,
    .copy = vulkan_copy,
    .fill = vulkan_fill,
    .read = vulkan_read,
    .flush_cache = vulkan_flush_cache,
    .time = vulkan_time,
    .throttling = throttling,
};

const sb_plugin *sortbench_plugin(void)
{
    static const sb_backend *const backends[] = {&backend, NULL};
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .backends = backends};
    return &plugin;
}
