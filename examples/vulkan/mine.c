/* vulkan/mine: sorts short rows of u32 keys with rank_sort.comp. */
#include "pipeline.h"

#include <sortbench/plugin.h>

enum { GROUP_SIZE = 128, MOST_GROUPS = 65535 };

typedef struct arguments {
    VkDeviceAddress keys, sorted;
    uint32_t items, n, flip;
} arguments;

static const uint32_t code[] =
#include "rank_sort.inc"
    ;

static compute_pipeline pipeline; /* a worker process opens one device */

static sb_status compile(sb_call *call, sb_message *message)
{
    const sb_vulkan_handles *vulkan = call->native;
    const VkResult result = create_pipeline(vulkan->device, vulkan->subgroup_size, code,
                                            sizeof code, sizeof(arguments), &pipeline);
    return result ? sb_fail(message, SB_ERROR, "Vulkan error %d", result) : SB_OK;
}

static sb_status supports(sb_call *call, sb_message *message)
{
    const sb_problem *problem = call->problem;
    if (problem->op != SB_OP_SORT || problem->dtype != SB_U32 || problem->ragged ||
        problem->inner != 1 || problem->n > 256)
        return sb_fail(message, SB_UNSUPPORTED, "it only sorts dense rows of up to 256 u32 keys");
    if (problem->items > GROUP_SIZE * MOST_GROUPS)
        return sb_fail(message, SB_UNSUPPORTED, "it takes up to %d keys", GROUP_SIZE * MOST_GROUPS);
    return SB_OK;
}

static sb_status enqueue(const sb_call *call, sb_message *message)
{
    (void)message;
    const sb_vulkan_handles *vulkan = call->native;
    const uint32_t items = (uint32_t)call->problem->items;
    if (items == 0)
        return SB_OK;
    const arguments given = {
        address_of(vulkan->device, call->keys.handle) + call->keys.offset,
        address_of(vulkan->device, call->out_keys.handle) + call->out_keys.offset, items,
        (uint32_t)call->problem->n, call->problem->descending ? UINT32_MAX : 0};
    dispatch(vulkan->command_buffer, &pipeline, &given, sizeof given,
             (items + GROUP_SIZE - 1) / GROUP_SIZE);
    return SB_OK;
}

static void discard(sb_call *call)
{
    const sb_vulkan_handles *vulkan = call->native;
    destroy_pipeline(vulkan->device, &pipeline);
}

const sb_plugin *sortbench_plugin(void)
{
    static const sb_kernel mine = {
        SB_TABLE(sb_kernel), .backend = "vulkan",
        .name = "mine",      .description = "an invocation for each key, ranking by counting",
        .open = compile,     .supports = supports,
        .enqueue = enqueue,  .close = discard,
    };
    static const sb_kernel *const kernels[] = {&mine, NULL};
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .kernels = kernels};
    return &plugin;
}
