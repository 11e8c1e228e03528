/* cpu/mine: sorts rows of u32 keys with qsort. */
#include <sortbench/plugin.h>

#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
    const uint32_t first = *(const uint32_t *)left;
    const uint32_t second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

static int descending(const void *left, const void *right)
{
    return ascending(right, left);
}

static sb_status supports(sb_call *call, sb_message *message)
{
    const sb_problem *problem = call->problem;
    if (problem->op != SB_OP_SORT || problem->dtype != SB_U32 || problem->ragged ||
        problem->inner != 1)
        return sb_fail(message, SB_UNSUPPORTED, "it only sorts dense rows of u32 keys");
    return SB_OK;
}

static sb_status enqueue(const sb_call *call, sb_message *message)
{
    (void)message;
    const sb_problem *problem = call->problem;
    uint32_t *keys = call->out_keys.data;
    for (uint64_t start = 0; start < problem->items; start += problem->n)
        qsort(keys + start, problem->n, sizeof *keys, problem->descending ? descending : ascending);
    return SB_OK;
}

const sb_plugin *sortbench_plugin(void)
{
    static const sb_kernel mine = {
        SB_TABLE(sb_kernel),
        .backend = "cpu",
        .name = "mine",
        .description = "qsort on each row",
        /* In place, the output arrives holding the input. */
        .traits = {.flags = SB_IN_PLACE | SB_ONE_THREAD},
        .supports = supports,
        .enqueue = enqueue,
    };
    static const sb_kernel *const kernels[] = {&mine, NULL};
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .kernels = kernels};
    return &plugin;
}
