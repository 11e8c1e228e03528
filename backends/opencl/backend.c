/* The OpenCL backend's table. */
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
    .name = "opencl",
    .description = "OpenCL 1.2, timed by profiling events",
    .count_devices = opencl_count_devices,
    .describe_device = opencl_describe_device,
    .open = opencl_open,
    .close = opencl_close,
    .native = native,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .upload = opencl_upload,
    .download = opencl_download,
    .copy = opencl_copy,
    .fill = opencl_fill,
    .read = opencl_read,
    .flush_cache = opencl_flush_cache,
    .time = opencl_time,
    .throttling = throttling,
};

const sb_plugin *sortbench_plugin(void)
{
    static const sb_backend *const backends[] = {&backend, NULL};
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .backends = backends};
    return &plugin;
}
