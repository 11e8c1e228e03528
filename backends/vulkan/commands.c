/*
 * Records, submits and times commands. A launch is recorded whole before it is submitted, so host
 * latency stays out of its time without a blocker. A submission costs more than a short fill or
 * copy does, so untimed ones wait for the next.
 */
#include "device.h"

enum { START_MARK = 0, END_MARK = 1, MARKS = 2 };

static void await_earlier_commands(VkCommandBuffer commands)
{
    const VkMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                          VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static void show_results_to_host(VkCommandBuffer commands)
{
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                          0, 1, &barrier, 0, NULL, 0, NULL);
}

/* The mark is written once all earlier commands have finished. */
static void mark(const sb_device *device, uint32_t query)
{
    vk.CmdWriteTimestamp(device->handles.command_buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                         device->timestamps, query);
}

static void start_timer(const sb_device *device)
{
    vk.CmdResetQueryPool(device->handles.command_buffer, device->timestamps, 0, MARKS);
    await_earlier_commands(device->handles.command_buffer);
    mark(device, START_MARK);
}

static sb_status begin(VkCommandBuffer commands, sb_message *message)
{
    const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return sb_vulkan_check(vk.BeginCommandBuffer(commands, &info), "begin a command buffer",
                           message);
}

static sb_status read_timer(const sb_device *device, double *nanoseconds, sb_message *message)
{
    uint64_t ticks[MARKS] = {0};
    const VkResult result =
        vk.GetQueryPoolResults(device->handles.device, device->timestamps, 0, MARKS, sizeof ticks,
                               ticks, sizeof *ticks, VK_QUERY_RESULT_64_BIT);
    const uint64_t elapsed = (ticks[END_MARK] - ticks[START_MARK]) & device->tick_mask;
    /* The counter may wrap round between the marks, but half its range is an end before a start. */
    *nanoseconds =
        elapsed > device->tick_mask / 2 ? 0 : (double)elapsed * device->nanoseconds_per_tick;
    return sb_vulkan_check(result, "read its timestamps", message);
}

/* Submits the deferred work and then `last`, which may be NULL, and waits. */
static sb_status submit(sb_device *device, VkCommandBuffer last, sb_message *message)
{
    VkCommandBuffer buffers[2];
    uint32_t count = 0;
    if (device->has_deferred)
        buffers[count++] = device->deferred;
    if (last)
        buffers[count++] = last;
    if (count == 0)
        return SB_OK;
    device->has_deferred = false;
    device->staged_bytes = 0;

    const VkSubmitInfo submission = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = count,
                                     .pCommandBuffers = buffers};
    VkResult result = VK_SUCCESS;
    show_results_to_host(buffers[count - 1]);
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
        result = vk.EndCommandBuffer(buffers[i]);
    if (result == VK_SUCCESS)
        result = vk.QueueSubmit(device->queue, 1, &submission, VK_NULL_HANDLE);
    if (result == VK_SUCCESS)
        result = vk.QueueWaitIdle(device->queue);
    return sb_vulkan_check(result, "run a command buffer", message);
}

sb_status vulkan_settle(sb_device *device, sb_message *message)
{
    return submit(device, NULL, message);
}

static sb_status finish_timing(sb_device *device, double *nanoseconds, sb_message *message)
{
    mark(device, END_MARK);
    const sb_status status = submit(device, device->handles.command_buffer, message);
    return status == SB_OK ? read_timer(device, nanoseconds, message) : status;
}

static sb_status run_timed(sb_device *device, vulkan_recorder *record, const void *argument,
                           double *nanoseconds, sb_message *message)
{
    const sb_status status = begin(device->handles.command_buffer, message);
    if (status != SB_OK)
        return status;
    start_timer(device);
    record(device, device->handles.command_buffer, argument);
    return finish_timing(device, nanoseconds, message);
}

sb_status vulkan_run(sb_device *device, vulkan_recorder *record, const void *argument,
                     double *nanoseconds, sb_message *message)
{
    if (nanoseconds && !device->inside_work)
        return run_timed(device, record, argument, nanoseconds, message);

    VkCommandBuffer commands =
        device->inside_work ? device->handles.command_buffer : device->deferred;
    if (!device->inside_work && !device->has_deferred) {
        const sb_status status = begin(commands, message);
        if (status != SB_OK)
            return status;
        device->has_deferred = true;
    }
    await_earlier_commands(commands);
    record(device, commands, argument);
    return SB_OK;
}

sb_status vulkan_time(sb_device *device, sb_work *work, sb_message *message)
{
    sb_status status = begin(device->handles.command_buffer, message);
    if (status != SB_OK)
        return status;

    device->inside_work = true;
    if (work->set_up)
        status = work->set_up(work->context, message);
    start_timer(device);
    if (status == SB_OK)
        status = work->enqueue(work->context, message);
    device->inside_work = false;

    work->blocker_expired = 0;
    if (status == SB_OK)
        return finish_timing(device, &work->nanoseconds, message);
    (void)vk.EndCommandBuffer(device->handles.command_buffer); /* so that it can begin again */
    return status;
}
