#include "../host_device.h"
#include "script.h"

// NOLINTBEGIN(misc-unused-parameters): these hooks have little to do

static sb_status describe_device(uint32_t index, sb_device_info *info, sb_message *message)
{
    (void)snprintf(info->name, sizeof info->name, "%s", machine.name);
    info->kind = machine.is_gpu ? SB_DEVICE_GPU : SB_DEVICE_CPU;
    info->memory_bytes = (uint64_t)(machine.is_gpu ? 64 : 1) << 30;
    return SB_OK;
}

static sb_status open_device(const sb_device_options *options, sb_device **device,
                             sb_message *message)
{
    *device = (sb_device *)&machine;
    return SB_OK;
}

/* Refusing the bandwidth test its buffers keeps `run` quick. */
static sb_status allocate_little(sb_device *device, uint64_t bytes, sb_buffer *buffer,
                                 sb_message *message)
{
    return bytes <= 1 << 20 ? allocate(device, bytes, buffer, message)
                            : sb_fail(message, SB_OUT_OF_MEMORY, "out of host memory");
}

static sb_status time_work(sb_device *device, sb_work *work, sb_message *message)
{
    const sb_status status = work->set_up ? work->set_up(work->context, message) : SB_OK;
    work->nanoseconds = machine.launch_nanoseconds;
    return status == SB_OK ? work->enqueue(work->context, message) : status;
}

// NOLINTEND(misc-unused-parameters)

const sb_backend scripted_backend = {
    SB_TABLE(sb_backend), HOST_DEVICE_HOOKS,
    .name = "scripted",   .describe_device = describe_device,
    .open = open_device,  .allocate = allocate_little,
    .time = time_work,
};
