/* Opens and closes a Vulkan device, and keeps its pipeline cache on disk. */
#include "device.h"

#include <stdlib.h>

enum { MOST_QUEUE_FAMILIES = 32 };

static sb_status check_device(sb_device *device, uint32_t subgroup_size, sb_message *message)
{
    const VkPhysicalDeviceProperties core =
        vulkan_properties_of(device->handles.physical_device).core;
    vulkan_describe(device->handles.physical_device, &device->info);
    if (core.apiVersion < VK_API_VERSION_1_3)
        return sb_fail(message, SB_UNSUPPORTED, "%s lacks Vulkan 1.3; update its driver",
                       device->info.name);
    if (subgroup_size & ~device->info.subgroup_sizes)
        return sb_fail(message, SB_UNSUPPORTED, "%s has no subgroups of %u", device->info.name,
                       subgroup_size);
    device->handles.subgroup_size = subgroup_size;
    device->nanoseconds_per_tick = core.limits.timestampPeriod;
    return SB_OK;
}

/* A queue without graphics is preferred: on NVIDIA's GPUs it has several times the shared memory.
 */
static sb_status choose_queue_family(sb_device *device, sb_message *message)
{
    VkQueueFamilyProperties families[MOST_QUEUE_FAMILIES];
    uint32_t count = MOST_QUEUE_FAMILIES;
    vk.GetPhysicalDeviceQueueFamilyProperties(device->handles.physical_device, &count, families);
    for (uint32_t family = 0; family < count; family++) {
        const uint32_t timer_bits = families[family].timestampValidBits;
        if (!(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT) || timer_bits == 0)
            continue;
        device->handles.queue_family = family;
        device->tick_mask = UINT64_MAX >> (64 - timer_bits);
        if (!(families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT))
            break;
    }
    if (device->tick_mask == 0)
        return sb_fail(message, SB_UNSUPPORTED, "%s has no compute queue with timestamps",
                       device->info.name);
    return SB_OK;
}

static sb_status create_logical_device(sb_device *device, sb_message *message)
{
    vulkan_features features;
    vulkan_read_features(device->handles.physical_device, &features);
    /* Bounds checks would slow kernels down and hide their faults. */
    features.core.features.robustBufferAccess = VK_FALSE;
    features.v13.robustImageAccess = VK_FALSE;

    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = device->handles.queue_family,
                                           .queueCount = 1, .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features.core,
                                     .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    VkDevice logical = VK_NULL_HANDLE;
    const VkResult result = vk.CreateDevice(device->handles.physical_device, &info, NULL, &logical);
    if (result == VK_SUCCESS) {
        device->handles.device = logical;
        vk.GetDeviceQueue(logical, device->handles.queue_family, 0, &device->queue);
    }
    return sb_vulkan_check(result, "open the device", message);
}

static sb_status create_command_buffer(sb_device *device, sb_message *message)
{
    VkDevice logical = device->handles.device;
    const VkQueryPoolCreateInfo queries = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                           .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2};
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          .queueFamilyIndex = device->handles.queue_family};
    VkResult result = vk.CreateQueryPool(logical, &queries, NULL, &device->timestamps);
    if (result == VK_SUCCESS)
        result = vk.CreateCommandPool(logical, &pool, NULL, &device->command_pool);

    const VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                .commandPool = device->command_pool,
                                                .commandBufferCount = 2};
    VkCommandBuffer commands[2] = {VK_NULL_HANDLE};
    if (result == VK_SUCCESS)
        result = vk.AllocateCommandBuffers(logical, &buffer, commands);
    device->handles.command_buffer = commands[0];
    device->deferred = commands[1];
    return sb_vulkan_check(result, "create a command buffer", message);
}

static sb_status load_pipelines(sb_device *device, const char *directory, sb_message *message)
{
    const VkPhysicalDeviceProperties core =
        vulkan_properties_of(device->handles.physical_device).core;
    uint64_t key = cache_key_add(0, core.pipelineCacheUUID, sizeof core.pipelineCacheUUID);
    key = cache_key_add(key, &core.deviceID, sizeof core.deviceID);
    device->pipeline_file = cache_file_named(directory, "vulkan", key);

    void *saved = cache_file_read(&device->pipeline_file, &device->cached_bytes);
    const VkPipelineCacheCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                            .initialDataSize = device->cached_bytes,
                                            .pInitialData = saved};
    VkPipelineCache cache = VK_NULL_HANDLE;
    const VkResult result = vk.CreatePipelineCache(device->handles.device, &info, NULL, &cache);
    free(saved);
    device->handles.pipeline_cache = cache;
    return sb_vulkan_check(result, "create a pipeline cache", message);
}

static void save_pipelines(sb_device *device)
{
    VkDevice logical = device->handles.device;
    VkPipelineCache cache = device->handles.pipeline_cache;
    size_t bytes = 0;
    if (!cache || vk.GetPipelineCacheData(logical, cache, &bytes, NULL) != VK_SUCCESS ||
        bytes == device->cached_bytes)
        return;
    void *contents = malloc(bytes);
    if (contents && vk.GetPipelineCacheData(logical, cache, &bytes, contents) == VK_SUCCESS)
        cache_file_write(&device->pipeline_file, contents, bytes);
    free(contents);
}

static void watch_and_hold_clocks(sb_device *device)
{
    const vulkan_properties properties = vulkan_properties_of(device->handles.physical_device);
    device->monitor = nvidia_find_gpu(properties.v11.deviceUUID);
    if (device->monitor.gpu)
        device->clock_hold = nvidia_hold_clocks(properties.v11.deviceUUID);
}

sb_status vulkan_open(const sb_device_options *options, sb_device **opened, sb_message *message)
{
    sb_device *device = calloc(1, sizeof *device);
    if (!device)
        return sb_fail(message, SB_OUT_OF_MEMORY, "out of host memory");
    device->handles = (sb_vulkan_handles){SB_TABLE(sb_vulkan_handles)};

    sb_status status = vulkan_find_device(options->index, &device->handles, message);
    if (status == SB_OK)
        status = check_device(device, options->subgroup_size, message);
    if (status == SB_OK)
        status = choose_queue_family(device, message);
    if (status == SB_OK)
        status = create_logical_device(device, message);
    if (status == SB_OK)
        status = create_command_buffer(device, message);
    if (status == SB_OK)
        status = load_pipelines(device, options->cache_directory, message);
    if (status == SB_OK)
        status = vulkan_allocate_staging(device, message);
    if (status == SB_OK)
        status = vulkan_prepare_streams(device, message);

    if (status != SB_OK) {
        vulkan_close(device);
        return status;
    }
    watch_and_hold_clocks(device);
    *opened = device;
    return SB_OK;
}

static void destroy_logical_device(sb_device *device)
{
    VkDevice logical = device->handles.device;
    save_pipelines(device);
    while (device->allocations)
        vulkan_release(device, &(sb_buffer){.handle = device->allocations->buffer});
    vulkan_drop_spares(device);
    vulkan_destroy_pipeline(&device->handles, &device->stream_pipeline);
    vk.DestroyPipelineCache(logical, device->handles.pipeline_cache, NULL);
    vk.DestroyCommandPool(logical, device->command_pool, NULL);
    vk.DestroyQueryPool(logical, device->timestamps, NULL);
    vk.DestroyDevice(logical, NULL);
}

void vulkan_close(sb_device *device)
{
    if (device->handles.device)
        destroy_logical_device(device);
    if (device->handles.instance)
        vk.DestroyInstance(device->handles.instance, NULL);
    nvidia_release_clocks(device->clock_hold);
    free(device);
}
