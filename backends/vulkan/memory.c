/* Device-local buffers, and transfers through one mapped staging buffer. */
#include "device.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { STAGING_BYTES = 32 << 20, MOST_DEFERRED_BYTES = 1 << 20 };
/* Allocating takes longer than a small case does, so small blocks of memory are kept for the next.
 */
enum { SMALLEST_BLOCK = 1 << 16, LARGEST_SPARE = 16 << 20, MOST_SPARE_BYTES = 128 << 20 };

typedef struct memory_wish {
    VkMemoryPropertyFlags required;
    VkMemoryPropertyFlags preferred;
} memory_wish;

/* Vulkan promises every buffer a device-local type and a coherent one, fastest first. */
static uint32_t choose_memory_type(const sb_device *device, uint32_t allowed, memory_wish wish)
{
    VkPhysicalDeviceMemoryProperties memory;
    vk.GetPhysicalDeviceMemoryProperties(device->handles.physical_device, &memory);
    const VkMemoryPropertyFlags tries[] = {wish.required | wish.preferred, wish.required};
    for (size_t attempt = 0; attempt < sizeof tries / sizeof *tries; attempt++) {
        for (uint32_t type = 0; type < memory.memoryTypeCount; type++) {
            const VkMemoryPropertyFlags flags = memory.memoryTypes[type].propertyFlags;
            if ((allowed >> type & 1) && (flags & tries[attempt]) == tries[attempt])
                return type;
        }
    }
    return 0;
}

static void destroy_allocation(const sb_device *device, vulkan_allocation *allocation)
{
    vk.DestroyBuffer(device->handles.device, allocation->buffer, NULL);
    vk.FreeMemory(device->handles.device, allocation->memory, NULL);
    free(allocation);
}

static VkDeviceMemory remove_spare(sb_device *device, vulkan_allocation **link)
{
    vulkan_allocation *spare = *link;
    VkDeviceMemory memory = spare->memory;
    *link = spare->next;
    device->spare_bytes -= spare->memory_bytes;
    free(spare);
    return memory;
}

void vulkan_drop_spares(sb_device *device)
{
    while (device->spares)
        vk.FreeMemory(device->handles.device, remove_spare(device, &device->spares), NULL);
}

static VkResult find_memory(sb_device *device, vulkan_allocation *allocation)
{
    for (vulkan_allocation **link = &device->spares; *link; link = &(*link)->next) {
        if ((*link)->memory_bytes == allocation->memory_bytes &&
            (*link)->memory_type == allocation->memory_type) {
            allocation->memory = remove_spare(device, link);
            return VK_SUCCESS;
        }
    }
    const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags,
                                         allocation->memory_bytes, allocation->memory_type};
    if (vk.AllocateMemory(device->handles.device, &memory, NULL, &allocation->memory) == VK_SUCCESS)
        return VK_SUCCESS;
    vulkan_drop_spares(device);
    return vk.AllocateMemory(device->handles.device, &memory, NULL, &allocation->memory);
}

static VkDeviceSize block_bytes(VkDeviceSize needed)
{
    VkDeviceSize bytes = SMALLEST_BLOCK;
    while (bytes < needed)
        bytes *= 2;
    return bytes <= LARGEST_SPARE ? bytes : needed;
}

static VkResult create_buffer(sb_device *device, uint64_t bytes, memory_wish wish,
                              vulkan_allocation *allocation)
{
    VkDevice logical = device->handles.device;
    const VkBufferCreateInfo buffer = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VkResult result = vk.CreateBuffer(logical, &buffer, NULL, &allocation->buffer);
    if (result != VK_SUCCESS)
        return result;

    VkMemoryRequirements needs;
    vk.GetBufferMemoryRequirements(logical, allocation->buffer, &needs);
    allocation->memory_bytes = block_bytes(needs.size);
    allocation->memory_type = choose_memory_type(device, needs.memoryTypeBits, wish);
    result = find_memory(device, allocation);
    if (result != VK_SUCCESS)
        return result;
    return vk.BindBufferMemory(logical, allocation->buffer, allocation->memory, 0);
}

static sb_status allocate(sb_device *device, uint64_t bytes, memory_wish wish, sb_buffer *buffer,
                          sb_message *message)
{
    if (bytes > device->info.largest_allocation)
        return sb_fail(message, SB_OUT_OF_MEMORY,
                       "a buffer of %" PRIu64 " bytes is over the device's limit of %" PRIu64
                       " (maxMemoryAllocationSize, maxBufferSize)",
                       bytes, device->info.largest_allocation);
    vulkan_allocation *allocation = calloc(1, sizeof *allocation);
    if (!allocation)
        return sb_fail(message, SB_OUT_OF_MEMORY, "out of host memory");

    const VkResult result = create_buffer(device, bytes, wish, allocation);
    if (result != VK_SUCCESS) {
        destroy_allocation(device, allocation);
        return sb_vulkan_check(result, "allocate a buffer", message);
    }
    allocation->next = device->allocations;
    device->allocations = allocation;
    *buffer = (sb_buffer){.handle = allocation->buffer, .bytes = bytes};
    return SB_OK;
}

sb_status vulkan_allocate(sb_device *device, uint64_t bytes, sb_buffer *buffer, sb_message *message)
{
    const memory_wish local = {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0};
    return allocate(device, bytes, local, buffer, message);
}

sb_status vulkan_allocate_staging(sb_device *device, sb_message *message)
{
    const memory_wish mapped = {VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                    VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                                VK_MEMORY_PROPERTY_HOST_CACHED_BIT};
    const sb_status status = allocate(device, STAGING_BYTES, mapped, &device->staging, message);
    if (status != SB_OK)
        return status;
    const VkResult result = vk.MapMemory(device->handles.device, device->allocations->memory, 0,
                                         VK_WHOLE_SIZE, 0, &device->staging.data);
    return sb_vulkan_check(result, "map the staging buffer", message);
}

static void keep_or_destroy(sb_device *device, vulkan_allocation *allocation)
{
    if (allocation->memory_bytes > LARGEST_SPARE) {
        destroy_allocation(device, allocation);
        return;
    }
    if (device->spare_bytes + allocation->memory_bytes > MOST_SPARE_BYTES)
        vulkan_drop_spares(device);
    vk.DestroyBuffer(device->handles.device, allocation->buffer, NULL);
    allocation->next = device->spares;
    device->spares = allocation;
    device->spare_bytes += allocation->memory_bytes;
}

void vulkan_release(sb_device *device, const sb_buffer *buffer)
{
    /* Deferred work may use it. A lost device shows again at the next submission. */
    sb_message ignored;
    (void)vulkan_settle(device, &ignored);
    for (vulkan_allocation **link = &device->allocations; *link; link = &(*link)->next) {
        vulkan_allocation *allocation = *link;
        if (allocation->buffer == buffer->handle) {
            *link = allocation->next;
            keep_or_destroy(device, allocation);
            return;
        }
    }
}

typedef struct copy_command {
    VkBuffer to;
    VkBuffer from;
    VkBufferCopy region;
} copy_command;

static void record_copy(const sb_device *device, VkCommandBuffer commands, const void *argument)
{
    (void)device;
    const copy_command *copy = argument;
    vk.CmdCopyBuffer(commands, copy->from, copy->to, 1, &copy->region);
}

sb_status vulkan_transfer(sb_device *device, const sb_buffer *to, const sb_buffer *from,
                          double *nanoseconds, sb_message *message)
{
    const copy_command copy = {to->handle, from->handle, {from->offset, to->offset, from->bytes}};
    return vulkan_run(device, record_copy, &copy, nanoseconds, message);
}

/*
 * Uploads `from_host` or downloads to `to_host`, whichever is given, a staging buffer at a time. A
 * short, untimed upload is left there for the next submission.
 */
static sb_status stage(sb_device *device, const sb_buffer *range, const char *from_host,
                       char *to_host, double *nanoseconds, sb_message *message)
{
    double total = 0;
    for (uint64_t done = 0, bytes = 0; done < range->bytes; done += bytes) {
        const uint64_t start = device->staged_bytes;
        bytes = range->bytes - done < STAGING_BYTES - start ? range->bytes - done
                                                            : STAGING_BYTES - start;
        const sb_buffer staged = {(char *)device->staging.data + start, device->staging.handle,
                                  start, bytes};
        const sb_buffer part = {NULL, range->handle, range->offset + done, bytes};
        double elapsed = 0;
        if (from_host)
            memcpy(staged.data, from_host + done, bytes);
        sb_status status =
            vulkan_transfer(device, from_host ? &part : &staged, from_host ? &staged : &part,
                            nanoseconds ? &elapsed : NULL, message);
        if (from_host && !nanoseconds && start + bytes <= MOST_DEFERRED_BYTES)
            device->staged_bytes = (start + bytes + 255) / 256 * 256;
        else if (status == SB_OK)
            status = vulkan_settle(device, message);
        if (status != SB_OK)
            return status;
        if (to_host)
            memcpy(to_host + done, staged.data, bytes);
        total += elapsed;
    }
    if (nanoseconds)
        *nanoseconds = total;
    return SB_OK;
}

sb_status vulkan_upload(sb_device *device, const sb_buffer *to, const void *from,
                        double *nanoseconds, sb_message *message)
{
    return stage(device, to, from, NULL, nanoseconds, message);
}

sb_status vulkan_download(sb_device *device, void *to, const sb_buffer *from, double *nanoseconds,
                          sb_message *message)
{
    return stage(device, from, NULL, to, nanoseconds, message);
}

typedef struct fill_command {
    const sb_buffer *range;
    uint32_t word;
} fill_command;

static void record_fill(const sb_device *device, VkCommandBuffer commands, const void *argument)
{
    (void)device;
    const fill_command *fill = argument;
    vk.CmdFillBuffer(commands, fill->range->handle, fill->range->offset, fill->range->bytes,
                     fill->word);
}

sb_status vulkan_fill(sb_device *device, const sb_buffer *to, uint8_t byte, sb_message *message)
{
    const fill_command fill = {to, byte * 0x01010101U};
    return vulkan_run(device, record_fill, &fill, NULL, message);
}
