/* Finds and describes OpenCL devices, numbered through all platforms. */
#include "device.h"

#include <CL/cl_ext.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

typedef struct device_list {
    cl_platform_id platforms[MOST_DEVICES];
    cl_device_id devices[MOST_DEVICES];
    uint32_t count;
} device_list;

static void add_devices(device_list *list, cl_platform_id platform)
{
    cl_uint found = 0;
    if (cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES - list->count,
                        list->devices + list->count, &found) != CL_SUCCESS)
        return;
    for (; found > 0 && list->count < MOST_DEVICES; found--)
        list->platforms[list->count++] = platform;
}

static sb_status list_devices(device_list *list, sb_message *message)
{
    const sb_status status = opencl_load(message);
    if (status != SB_OK)
        return status;

    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (cl.GetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    for (cl_uint index = 0; index < platform_count && index < MOST_PLATFORMS; index++)
        add_devices(list, platforms[index]);
    if (list->count == 0)
        return sb_fail(message, SB_UNSUPPORTED,
                       "no OpenCL driver offers a device; install your GPU's driver, or PoCL to "
                       "run on the CPU (apt install pocl-opencl-icd)");
    return SB_OK;
}

sb_status opencl_count_devices(uint32_t *count, sb_message *message)
{
    device_list list = {0};
    const sb_status status = list_devices(&list, message);
    *count = list.count;
    return status;
}

sb_status opencl_find_device(uint32_t index, sb_opencl_handles *handles, sb_message *message)
{
    device_list list = {0};
    const sb_status status = list_devices(&list, message);
    if (status != SB_OK)
        return status;
    if (index >= list.count)
        return sb_fail(message, SB_ERROR, "there is no OpenCL device %u", index);
    handles->platform = list.platforms[index];
    handles->device = list.devices[index];
    return SB_OK;
}

static uint32_t kind_of(cl_device_id device)
{
    /* Simulators claim every type at once. */
    if (opencl_device_number(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU)
        return SB_DEVICE_SOFTWARE;
    return opencl_device_number(device, CL_DEVICE_HOST_UNIFIED_MEMORY) ? SB_DEVICE_INTEGRATED
                                                                       : SB_DEVICE_GPU;
}

/* OpenCL 1.2 has no subgroups, but NVIDIA's compiler reaches its warps through inline PTX. */
static uint32_t subgroup_sizes_of(cl_device_id device)
{
    const uint32_t warp = (uint32_t)opencl_device_number(device, CL_DEVICE_WARP_SIZE_NV);
    return warp ? warp | 1 : 0;
}

sb_status opencl_describe_device(uint32_t index, sb_device_info *info, sb_message *message)
{
    sb_opencl_handles handles = {0};
    const sb_status status = opencl_find_device(index, &handles, message);
    if (status != SB_OK)
        return status;

    cl_device_id device = handles.device;
    const opencl_text name = opencl_device_text(device, CL_DEVICE_NAME);
    const opencl_text api = opencl_device_text(device, CL_DEVICE_VERSION);
    const opencl_text driver = opencl_device_text(device, CL_DRIVER_VERSION);
    (void)snprintf(info->name, sizeof info->name, "%s", name.text);
    (void)snprintf(info->driver, sizeof info->driver, "%s, driver %s", api.text, driver.text);
    info->kind = kind_of(device);
    info->compute_units = (uint32_t)opencl_device_number(device, CL_DEVICE_MAX_COMPUTE_UNITS);
    info->subgroup_sizes = subgroup_sizes_of(device);
    info->memory_bytes = opencl_device_number(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->largest_allocation = opencl_device_number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    /* GPU drivers report the sum of their first-level caches here. */
    if (info->kind == SB_DEVICE_SOFTWARE)
        info->cache_bytes = opencl_device_number(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    return SB_OK;
}
